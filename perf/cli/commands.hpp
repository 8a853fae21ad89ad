// The commands. Each returns the exit status, or throws InputError for bad usage or input.
#pragma once

#include "heddle/perf/cli/arguments.hpp"

namespace heddle::perf {

/// Both run and compare: the first is the second with one backend and one variant.
int run_command(const Arguments& arguments, Workers& workers);
int bench_command(const Arguments& arguments, Workers& workers);
int generate_command(const Arguments& arguments, Workers& workers);
int list_command(const Arguments& arguments, Workers& workers);
int profile_command(const Arguments& arguments, Workers& workers);
int report_command(const Arguments& arguments, Workers& workers);
int study_command(const Arguments& arguments, Workers& workers);
int trace_command(const Arguments& arguments, Workers& workers);

/// Throws InputError if any of these files, which are to be read more than once, is a pipe.
void refuse_pipes(const std::vector<std::string>& files);

/// A run for each of the request's variants, on its backend.
std::vector<Run> run_variants(Request request, int threads, Workers& workers, bool on_ranks = false);

}  // namespace heddle::perf
