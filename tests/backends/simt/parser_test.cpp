// The parser on the forms that compilers write, and parser and decoder together on text that is damaged.
#include "heddle/backends/simt/program.hpp"
#include "heddle/tests/backends/simt/rig.hpp"

namespace heddle::simt::test {
namespace {

constexpr std::string_view sample_module = R"(
// A comment with a brace {
.version 8.5
.target sm_90a, debug
.address_size 64
.extern .func (.param .b32 result) helper(.param .b64 x);
.global .align 16 .b8 table[2][4] = {{1, 2}, {3}};
.visible .global .attribute(.managed) .u64 pointer = generic(table)+4;
.extern .shared .align 8 .b8 dynamic[];
.weak .func (.param .b32 result) helper(.param .b64 x) { /* } */ st.param.b32 [result], 1; ret; }
.visible .entry first(.param .u64 .ptr .global .align 256 p, .param .align 16 .b8 q[24]) .maxntid 32, 4, 1 .minnctapersm 2
{
.reg .pred %p<2>; .reg .b32 %r<3>; .reg .b64 %rd;
.pragma "a brace } in a string";
.loc 1 10 3
ld.param.u64 %rd, [p];
.loc 2 77 1, function_name $L__info_string0, inlined_at 1 10 3
AGAIN: @!%p1 ld.global.L1::no_allocate.v2.u32 {%r1, _}, [%rd+-8];
{ .param .b64 in; .param .b32 out; call.uni (out), helper, (in); }
shfl.sync.up.b32 %r1|%p1, %r2, 1, 0, -1;
@%p1 bra AGAIN;
}
.file 1 "a.cu", 123, 456
.file 2 "b.h"
.section .debug_str { $L__info_string0: .b8 95,0 }
)";

// Damaged text must decode or raise a Fault; anything else fails the test.
bool decodes(std::string_view text) {
  Memory memory(1 << 20);
  try {
    Program({text}, memory).kernel("first");
    return true;
  } catch (const Fault&) {
    return false;
  }
}

}  // namespace

TEST_CASE("a module's declarations are listed without reading its bodies") {
  const ptx::Module module = ptx::parse_module(sample_module);
  CHECK(module.architecture == 90);
  CHECK(module.files.at(2) == "b.h");
  CHECK(module.variables.at("table").bytes == 8);
  CHECK(module.variables.at("table").alignment == 16);
  CHECK(module.variables.at("pointer").managed);
  CHECK(module.variables.at("dynamic").bytes == 0);
  CHECK(module.routines.at("helper").linkage == ptx::Linkage::weak);
  const ptx::Routine& kernel = module.routines.at("first");
  CHECK(kernel.thread_limit == 128);
  CHECK(kernel.parameters.at(0).alignment == 8);
  CHECK(kernel.parameters.at(1).bytes == 24);
  CHECK(ptx::parse_module(".entry broken() { this is not PTX ] }").routines.size() == 1);
}

TEST_CASE("a body has statements, scopes, labels and source lines") {
  const ptx::Body body = ptx::parse_body(ptx::parse_module(sample_module).routines.at("first").body);
  REQUIRE(body.statements.size() == 5);
  const ptx::Statement& load = body.statements[1];
  CHECK(load.guard == "%p1");
  CHECK(load.guard_negated);
  CHECK(load.arguments.at(0).items.size() == 2);
  CHECK(load.arguments.at(1).name == "%rd");
  CHECK(static_cast<int64_t>(load.arguments.at(1).value) == -8);
  CHECK(body.locations.at(load.location).line == 77);
  CHECK(body.locations.at(body.locations.at(load.location).inlined_at).line == 10);
  CHECK(body.scopes.at(0).labels.at("AGAIN") == 1);
  CHECK(body.scopes.at(body.statements[2].scope).variables.count("in") == 1);
  CHECK(body.statements[3].arguments.at(0).kind == ptx::Argument::Kind::pair);
}

TEST_CASE("numbers are read in every notation") {
  std::vector<uint64_t> values;
  for (const ptx::Argument& number :
       ptx::parse_initializer("{0, 17, 017, 0x1fU, 0b101, -1, 0f3F800000, -0d4000000000000000, 1.5e-3}")) {
    values.push_back(number.value);
  }
  CHECK(values == std::vector<uint64_t>{0, 17, 15, 31, 5, UINT64_MAX, bits_of(1.0F), bits_of(-2.0), bits_of(1.5e-3)});
}

TEST_CASE("initializers may hold addresses, whole or a byte at a time") {
  Memory memory(1 << 20);
  Program program(
      {".global .u32 a[3] = {5}; .global .u64 p = generic(a)+4; .global .u8 q[2] = {0xFF(a+8), 0xFF00(a+8)};"}, memory);
  const Allocation& a = program.variable("a");
  const auto contents = [&](const char* name) {
    uint64_t bits = 0;
    std::memcpy(&bits, program.variable(name).host, std::min<std::size_t>(program.variable(name).size, 8));
    return bits;
  };
  CHECK(contents("a") == 5);
  CHECK(contents("p") == a.begin + 4);
  CHECK(contents("q") == (a.begin + 8) % 65536);
}

TEST_CASE("initializers may form a ring of any length, and one that fails does so each time") {
  constexpr int links = 100'000;
  std::string text = ".global .u64 bad[2] = {v0, unknown};";
  for (int link = 0; link < links; ++link) text += concatenate(".global .u64 v", link, " = v", (link + 1) % links, ";");
  Memory memory(1 << 26);
  Program program({text}, memory);
  const uint64_t first = program.variable("v0").begin;
  uint64_t last = 0;
  std::memcpy(&last, program.variable(concatenate("v", links - 1)).host, sizeof last);
  CHECK(last == first);
  CHECK_THROWS_AS(program.variable("bad"), Fault);
  CHECK_THROWS_AS(program.variable("bad"), Fault);
}

TEST_CASE("text that is not PTX raises a fault that quotes it") {
  for (const char* text :
       {".address_size 32", ".global .u32 x[99999999999][99999999999];", ".global .align 3 .u32 x;", ".global x;",
        ".entry f(.param .u32 a", ".entry f() {", ".global .u32 x = {1", ".file 1", "\x01"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(ptx::parse_module(text), Fault);
  }
  CHECK_THROWS_AS(ptx::parse_initializer(std::string(100000, '{')), Fault);
  CHECK_THROWS_AS(ptx::parse_initializer("99999999999999999999"), Fault);
  CHECK_THROWS_AS(ptx::parse_body(std::string(100000, '{')), Fault);
  CHECK(mentions(Rig().fault("add.u32 %r1 %r2;"), "expected ',' at '%r2;'"));
}

TEST_CASE("no cut or changed character makes the decoder misbehave") {
  REQUIRE(decodes(sample_module));
  int refused = 0;
  for (std::size_t position = 0; position < sample_module.size(); ++position) {
    refused += !decodes(sample_module.substr(0, position));
    for (const char replacement : std::string_view("{}[(,;|.9 \"")) {
      std::string text(sample_module);
      text[position] = replacement;
      refused += !decodes(text);
    }
  }
  CHECK(refused > 1000);
}

TEST_CASE("an unknown instruction stops only the threads that reach it, and is named") {
  const std::string tensor = "wmma.load.a.sync.aligned.row.m16n16k16.f16 {%r1, %r2}, [%data];";
  CHECK(Rig().run("setp.gt.u32 %p0, %thread, 40; @%p0 " + tensor + "mov.u32 %out, 1;") == Words(32, 1));
  const std::string message = Rig().fault("setp.gt.u32 %p0, %thread, 40; @%p0 " + tensor, 64);
  CHECK(mentions(message, "wmma.load.a.sync.aligned.row.m16n16k16.f16 is not supported"));
  CHECK(mentions(message, "thread: (41, 0, 0)"));
  CHECK(mentions(message, "-lineinfo"));
  CHECK(mentions(Rig().fault("add.novel.u32 %r1, %r1, 1;"), "add.novel.u32 is not supported"));
  CHECK(mentions(Rig().fault("add.u64 %r1, %r1, 1;"), "add.u64 is not supported"));
  CHECK(mentions(Rig().fault("atom.add.v2.f32 {%r1, %r2}, [%data], {%r3, %r4};"), "atom.add.v2.f32 is not supported"));
  CHECK(mentions(Rig().fault("mov.u32 %r1, %pm0;"), "%pm0 is not supported"));
  CHECK(mentions(Rig().fault("call cudaLaunchDeviceV2, ();"), "cudaLaunchDeviceV2 is not supported"));
}

TEST_CASE("a fault in a function without lines does not ask for -lineinfo if the kernel has them") {
  Rig rig;
  rig.declarations = ".file 1 \"user.cu\"\n.func library() { trap; }";
  const std::string message = rig.fault(".loc 1 5 0\ncall library, ();");
  CHECK(mentions(message, "called at user.cu:5"));
  CHECK_FALSE(mentions(message, "-lineinfo"));
}

TEST_CASE("registers that are never live together share storage") {
  std::string text = ".entry first() { .reg .b32 %r<2000>; mov.u32 %r0, 1;";
  for (int index = 1; index < 2000; ++index) text += concatenate("add.u32 %r", index, ", %r", index - 1, ", 1;");
  text += "}";
  Memory memory(0);
  CHECK(Program({text}, memory).kernel("first").entry().register_bytes == 2 * 4 * warp_size);
}

}  // namespace heddle::simt::test
