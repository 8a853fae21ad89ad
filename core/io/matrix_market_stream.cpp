// Matrix Market files as streams of entries: matrices, vectors and graphs.
#include <cmath>

#include "heddle/core/io/matrix_market_entries.hpp"
#include "heddle/core/io/stream_lines.hpp"

namespace heddle::detail {
namespace {

struct WideHeader {
  MatrixMarketHeader header;  // whose own sizes are cut to 32 bits
  MatrixShape shape;
};

WideHeader read_wide_header(TextSource& source, bool may_be_complex,
                            const std::function<std::optional<std::string>(const MatrixShape&, double)>& check) {
  MatrixShape shape;
  const auto take_sizes = [&](const MatrixMarketHeader& header, std::int64_t rows, std::int64_t columns) {
    shape = {rows, columns, header.complex ? 2 : 1};
    const double listed = (header.mirror == Mirror::none ? 1.0 : 2.0) * static_cast<double>(header.entries);
    return check(shape, shape.parts * (header.array ? static_cast<double>(rows) * columns : listed));
  };
  const MatrixMarketHeader header = read_header(source, take_sizes, may_be_complex);
  return {header, shape};
}

std::int64_t read_wide_index(Fields& fields, const char* what, std::int64_t size) {
  const std::int64_t index = fields.whole(what);
  if (index < 1 || index > size) refuse_index(what, index, size);
  return index - 1;
}

// Calls visit(row, column, part, value) for each part of each entry, and then `flush` after a batch of them.
template <class Visit, class Flush>
void stream_body(TextSource& source, const WideHeader& wide, bool mirror, const Visit& visit, const Flush& flush) {
  const MatrixMarketHeader& header = wide.header;
  const MatrixShape& shape = wide.shape;
  const char* const expected = header.array     ? (header.complex ? "a real and an imaginary part" : "one number")
                               : header.pattern ? "a row and a column, as the banner says pattern"
                               : header.complex ? "a row, a column, and a real and an imaginary part"
                                                : "a row, a column and a value";
  const auto read_line = [&](Fields& fields, GlobalEntries& entries) {
    const std::int64_t row = header.array ? 0 : read_wide_index(fields, "the row", shape.rows);
    const std::int64_t column = header.array ? 0 : read_wide_index(fields, "the column", shape.columns);
    entries.push_back({row, column, header.pattern ? 1 : fields.real("the value")});
    if (header.complex) entries.push_back({row, column, fields.real("the imaginary part")});
    fields.finish_line(expected);
  };
  const auto top_row = [&](std::int64_t column) {
    return header.mirror == Mirror::none ? 0 : column + header.top_row(0);
  };
  DrawnPair next{top_row(0), 0};  // of an array
  const std::int64_t count = stream_lines(source, header.entries, read_line, [&](const GlobalEntries& entries) {
    for (std::size_t at = 0; at < entries.size(); at += shape.parts) {
      const auto [row, column] = header.array ? next : DrawnPair{entries[at].row, entries[at].column};
      if (header.array && ++next.row == shape.rows) next.row = top_row(++next.column);
      for (int part = 0; part < shape.parts; ++part) {
        const double value = entries[at + part].value;
        const bool negated = header.mirror == Mirror::negated || (header.hermitian && part == 1);
        visit(row, column, part, value);
        if (mirror && header.mirror != Mirror::none && row != column)
          visit(column, row, part, negated ? -value : value);
      }
    }
    flush();
  });
  require_all_promised(source, count, header);
}

struct Outbox {
  const EntrySink& sink;
  GlobalEntries entries{};

  auto flusher() {
    return [this] {
      sink.take(entries);
      entries.clear();
    };
  }
};

// A complex number's line has its second part, or is real.
void stream_plain_vector(TextSource& source, std::int64_t size, bool may_be_complex, const EntrySink& sink) {
  const std::int64_t first_line = source.line();
  const auto read_line = [=](Fields& fields, GlobalEntries& entries) {
    entries.push_back({0, 0, fields.real("the value")});
    if (may_be_complex && fields.more()) entries.push_back({0, 1, fields.real("the imaginary part")});
    fields.finish_line(may_be_complex ? "a number, or its real and imaginary parts" : "one number");
  };
  std::int64_t row = -1;
  const std::int64_t count = stream_lines(source, size, read_line, [&](GlobalEntries& entries) {
    for (GlobalEntry& entry : entries) entry.row = entry.column == 0 ? ++row : row;
    sink.take(entries);
  });
  require_all_listed(source, count, size, "numbers", first_line);
}

}  // namespace

MatrixShape stream_matrix(const std::string& path, const EntrySink& sink) {
  TextSource source(path, ".mtx");
  require_banner(source);
  const WideHeader wide = read_wide_header(source, true, [&](const MatrixShape& shape, double entries) {
    return sink.check(static_cast<double>(std::max(shape.rows, shape.columns)), entries);
  });
  Outbox out{sink};
  const auto add = [&](std::int64_t row, std::int64_t column, int part, double value) {
    out.entries.push_back({row, column * wide.shape.parts + part, value});
  };
  stream_body(source, wide, true, add, out.flusher());
  return wide.shape;
}

void stream_vector(const std::string& path, std::int64_t size, bool may_be_complex, const EntrySink& sink) {
  TextSource source(path, ".mtx");
  if (!find_banner(source)) return stream_plain_vector(source, size, may_be_complex, sink);
  const WideHeader wide =
      read_wide_header(source, may_be_complex, [&](const MatrixShape& shape, double) -> std::optional<std::string> {
        if ((shape.rows == size && shape.columns == 1) || (shape.rows == 1 && shape.columns == size)) return {};
        return "this is " + std::to_string(shape.rows) + " by " + std::to_string(shape.columns) +
               ", but a row or column of " + std::to_string(size) + " is needed";
      });
  Outbox out{sink};
  const auto add = [&](std::int64_t row, std::int64_t column, int part, double value) {
    out.entries.push_back({row + column, part, value});
  };
  stream_body(source, wide, true, add, out.flusher());
}

StreamedGraph stream_matrix_market_graph(TextSource& source, const EntrySink& sink) {
  require_banner(source);
  const WideHeader wide = read_wide_header(source, false, [&](const MatrixShape& shape, double entries) {
    if (shape.rows == shape.columns) return sink.check(static_cast<double>(shape.rows), entries);
    return std::optional("a graph's matrix must be square, not " + std::to_string(shape.rows) + " by " +
                         std::to_string(shape.columns));
  });
  const MatrixMarketHeader& header = wide.header;
  Outbox out{sink};
  const auto add = [&](std::int64_t row, std::int64_t column, int, double value) {
    // An array lists every pair, so 0 and infinity stand for no edge.
    if (header.array && (value == 0 || value == HUGE_VAL)) return;
    out.entries.push_back({row, column, 1});
    if (header.mirror == Mirror::negated) out.entries.push_back({column, row, 1});
  };
  stream_body(source, wide, false, add, out.flusher());
  return {wide.shape.rows, header.mirror == Mirror::same};
}

}  // namespace heddle::detail
