#include "heddle/core/io/writers.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <functional>
#include <vector>

#include "heddle/core/io/output_file.hpp"

namespace heddle {
namespace {

template <class Number>
void append(std::string& text, Number number, char separator) {
  std::array<char, 32> digits;
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
  text += separator;
}

// format(text, begin, end) appends those lines; the threads take a few thousand each at a time.
void write_lines(const std::string& path, const std::string& header, std::int64_t count,
                 const std::function<void(std::string&, std::int64_t, std::int64_t)>& format) {
  constexpr std::int64_t piece = 1 << 15;
  const detail::HostThreads threads;
  detail::OutputFile file(path);
  file.write(header);
  std::vector<std::string> texts(threads.count());
  for (std::int64_t first = 0; first < count; first += piece * threads.count()) {
    threads.run("heddle::write::format", threads.count(), [&](int task) {
      std::string text;
      format(text, std::min(count, first + task * piece), std::min(count, first + (task + 1) * piece));
      texts[task] = std::move(text);
    });
    for (const std::string& text : texts) file.write(text);
  }
  file.close();
}

}  // namespace

void write_matrix_market(const std::string& path, const HostMatrix& matrix) {
  std::string header = "%%MatrixMarket matrix coordinate real general\n";
  append(header, matrix.rows(), ' ');
  append(header, matrix.columns(), ' ');
  append(header, matrix.entries(), '\n');
  const std::int64_t* offsets = matrix.row_offsets().data();
  write_lines(path, header, matrix.entries(), [&](std::string& text, std::int64_t begin, std::int64_t end) {
    std::int64_t row = std::upper_bound(offsets, offsets + matrix.rows(), begin) - offsets;  // counted from 1
    for (std::int64_t at = begin; at < end; ++at) {
      while (offsets[row] <= at) ++row;
      append(text, row, ' ');
      append(text, matrix.column_indices()[at] + 1, ' ');
      append(text, matrix.values()[at], '\n');
    }
  });
}

void write_vector(const std::string& path, const HostArray<const double>& vector) {
  write_lines(path, "", vector.size(), [&](std::string& text, std::int64_t begin, std::int64_t end) {
    for (std::int64_t at = begin; at < end; ++at) append(text, vector[at], '\n');
  });
}

}  // namespace heddle
