// Wraps a test's PTX in a kernel, and makes the inputs for tests of single instructions.
#include "heddle/tests/backends/simt/rig.hpp"

#include <cmath>
#include <limits>
#include <random>

#include "heddle/backends/simt/program.hpp"

namespace heddle::simt::test {
namespace {

template <class T>
std::vector<uint64_t> real_edges() {
  using Limits = std::numeric_limits<T>;
  std::vector<uint64_t> edges{bits_of(Limits::quiet_NaN())};
  for (const T value : {T(0), T(1), T(0.5), T(2.5), T(3.5), T(0.1), T(65520), T(0x1p31), T(0x1p32), T(0x1p63),
                        T(0x1p64), Limits::min(), Limits::denorm_min(), Limits::max(), Limits::infinity()}) {
    edges.push_back(bits_of(value));
    edges.push_back(bits_of(-value));
  }
  return edges;
}

std::vector<uint64_t> edges_of(Type type) {
  if (type.is_real()) return type.bytes == 4 ? real_edges<float>() : real_edges<double>();
  if (type.is_predicate()) return {0, 1};
  if (type.kind == Type::unsigned_integer) return {0, 1, 7, 15, 16, 31, 32, 33, 63, 64, 65, 255, 256, 0xffffffff};
  const uint64_t top = uint64_t{1} << (type.width() - 1);
  return {0, 1, 2, 3, 0x80, 0xff, top - 1, top, top + 1, 2 * top - 2, 2 * top - 1, top / 2 + 1};
}

uint64_t random_value(Type type, std::mt19937_64& random) {
  const uint64_t bits = random() >> (64 - type.width());
  if (type.is_predicate()) return bits % 2;
  if (type.kind == Type::unsigned_integer) return bits % 70;
  if (!type.is_real()) return random() % 2 == 0 ? bits : bits >> random() % type.width();
  const double moderate =
      std::ldexp(static_cast<double>(static_cast<int64_t>(random())), static_cast<int>(random() % 40) - 83);
  return random() % 4 == 0 ? bits : type.bytes == 4 ? bits_of(static_cast<float>(moderate)) : bits_of(moderate);
}

bool agree(Type type, uint64_t found, uint64_t expected, uint64_t tolerance) {
  const auto is_nan = [&](uint64_t bits) {
    return type.bytes == 4 ? std::isnan(value_of<float>(bits)) : std::isnan(value_of<double>(bits));
  };
  if (type.is_real() && (is_nan(found) || is_nan(expected))) return is_nan(found) && is_nan(expected);
  return std::max(found, expected) - std::min(found, expected) <= tolerance;
}

std::string load(const std::string& name, Type type, int offset) {
  const std::string address = concatenate("[%rd0+", offset, "];");
  if (type.is_predicate())
    return concatenate(".reg .pred ", name, "; ld.u32 %r1, ", address, "setp.ne.u32 ", name, ", %r1, 0;");
  return concatenate(".reg .b", type.width(), " ", name, "; ld.b", type.width(), " ", name, ", ", address);
}

}  // namespace

Rig::Rig(uint64_t seed, std::string_view device) : machine(*find_device(device)) {
  machine.seed = seed;
  machine.observers = {&counter};
  machine.warn = [this](const std::string& text) { warnings.push_back(text); };
}

Words Rig::run(const std::string& body, unsigned threads, unsigned blocks) {
  const std::string text = ".version 8.0\n.target sm_90\n.address_size 64\n" + declarations + R"(
    .visible .entry kernel(.param .u64 data, .param .u64 fresh) {
      .reg .b32 %r<16>, %thread, %block, %out; .reg .b64 %rd<16>, %data, %own, %fresh; .reg .pred %p<16>;
      ld.param.u64 %data, [data]; ld.param.u64 %fresh, [fresh];
      mov.u32 %thread, %tid.x; mov.u32 %block, %ctaid.x; mov.u32 %r0, %ntid.x; mov.u32 %out, 0;
      mad.lo.u32 %r0, %block, %r0, %thread; mul.wide.u32 %own, %r0, 4; add.u64 %own, %own, %data;
    )" + body + "\n st.global.u32 [%own], %out;\n}";
  Program program({text}, machine.memory);
  Allocation* data = machine.memory.allocate(4 * words.size(), MemoryKind::device);
  std::memcpy(data->host, words.data(), data->size);
  data->written.mark(0, data->size);
  void* arguments[] = {&data->begin, &machine.memory.allocate(1024, MemoryKind::device)->begin};
  LaunchRequest request;
  request.grid.x = blocks;
  request.block.x = threads;
  request.arguments = arguments;
  launch(machine, program.kernel("kernel"), request);
  std::memcpy(words.data(), data->host, data->size);
  return {words.begin(), words.begin() + threads * blocks};
}

std::string Rig::fault(const std::string& body, unsigned threads, unsigned blocks) {
  try {
    run(body, threads, blocks);
  } catch (const Fault& raised) {
    return raised.what();
  }
  FAIL("no fault from " << body);
  return "";
}

Words each(const std::function<uint32_t(uint32_t)>& function, unsigned threads) {
  Words results;
  for (uint32_t thread = 0; thread < threads; ++thread) results.push_back(function(thread));
  return results;
}

void check_bits(const std::string& code, Type result, const std::vector<Type>& sources,
                const std::function<uint64_t(const uint64_t*)>& expected, uint64_t tolerance) {
  // After the threads' own words, each has a row: four sources, then d as it was and as it becomes. The first 1,024
  // rows have all pairs of edge cases. Each row is run twice: with all lanes, and with two in three.
  constexpr unsigned threads = 2048, row = 6;
  std::vector<uint64_t> rows(threads * row);
  std::mt19937_64 random;
  for (std::size_t index = 0, period = 1; index < sources.size(); ++index) {
    const std::vector<uint64_t> edges = edges_of(sources[index]);
    for (unsigned thread = 0; thread < threads; ++thread) {
      const uint64_t edge = edges[(index < 2 ? thread / period : random()) % edges.size()];
      rows[thread * row + index] = thread < 1024 ? edge : random_value(sources[index], random);
    }
    period *= edges.size();
  }
  for (unsigned thread = 0; thread < threads; ++thread) rows[thread * row + 4] = random_value(result, random);

  std::string setup = concatenate("mad.wide.u32 %rd0, %r0, ", 8 * row, ", %data; add.u64 %rd0, %rd0, ", 4 * threads,
                                  ";", load("d", result, 32));
  std::string operands = " d";
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const std::string name(1, "abce"[index]);
    setup += load(name, sources[index], 8 * index);
    operands += ", " + name;
  }
  const std::string store = result.is_predicate() ? "selp.u32 %r1, 1, 0, d; st.u32 [%rd0+40], %r1;"
                                                  : concatenate("st.b", result.width(), " [%rd0+40], d;");
  for (const bool partial : {false, true}) {
    Rig rig;
    rig.words.resize(threads + 2 * rows.size());
    std::memcpy(&rig.words[threads], rows.data(), 8 * rows.size());
    rig.run(concatenate(setup, partial ? "rem.u32 %r1, %r0, 3; setp.eq.u32 %p0, %r1, 0; @%p0 bra SKIP;" : "", code,
                        mentions(code, ";") ? "" : operands + ";", "SKIP:", store),
            256, threads / 256);
    unsigned wrong = 0;
    std::string first_wrong;
    for (unsigned thread = 0; thread < threads; ++thread) {
      const uint64_t* in = &rows[thread * row];
      const uint64_t wanted = partial && thread % 3 == 0 ? in[4] : expected(in);
      uint64_t found = 0;
      std::memcpy(&found, &rig.words[threads + 2 * (thread * row + 5)], sizeof found);
      if (agree(result, found, wanted, tolerance) || wrong++ != 0) continue;
      first_wrong = concatenate(hexadecimal(in[0]), ", ", hexadecimal(in[1]), ", ", hexadecimal(in[2]), " gave ",
                                hexadecimal(found), ", not ", hexadecimal(wanted));
    }
    CAPTURE(code, partial, first_wrong);
    CHECK(wrong == 0);
  }
}

}  // namespace heddle::simt::test
