// Catch2 2 is one header, whose implementation is compiled here once.
#define CATCH_CONFIG_RUNNER
#include "heddle/tests/catch.hpp"

int run_catch_session(int argc, char** argv) { return Catch::Session().run(argc, argv); }
