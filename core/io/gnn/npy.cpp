// NumPy's .npy: a magic string, a version, the length of a header that is a Python dictionary, and the array.
#include <charconv>

#include "heddle/core/io/file_kind.hpp"
#include "heddle/core/io/gnn/feature_formats.hpp"
#include "heddle/core/io/gnn/stored_numbers.hpp"
#include "heddle/core/io/output_file.hpp"

namespace heddle::detail {
namespace {

struct NpyHeader {
  NumberType type;
  bool by_columns;
  std::vector<std::uint64_t> shape;
};

// Without blanks, and with single quotes.
std::string read_npy_dictionary(InputFile& file) {
  constexpr std::uint64_t longest = 1 << 20;
  const auto take = [&](std::size_t size) {
    std::string bytes(size, '\0');
    if (file.read(bytes.data(), size) < size) throw InputError(file.name(), "the file is cut short within its header");
    return bytes;
  };
  const int version = static_cast<unsigned char>(take(npy_magic.size() + 2)[npy_magic.size()]);
  if (version < 1 || version > 3)
    throw InputError(file.name(), "version " + std::to_string(version) + " of .npy is not known");
  const int length_bytes = version == 1 ? 2 : 4;
  const std::uint64_t length = stored_bits(take(length_bytes).data(), length_bytes);
  if (length > longest) throw InputError(file.name(), "its header is past the limit of 1 MiB");
  std::string text = take(length);
  text.erase(std::remove(text.begin(), text.end(), ' '), text.end());
  std::replace(text.begin(), text.end(), '"', '\'');
  return text;
}

NpyHeader read_npy_header(InputFile& file) {
  const std::string dictionary = read_npy_dictionary(file);
  const auto damaged = [&](const std::string& key) {
    return InputError(file.name(), "its header has no proper '" + key + "'");
  };
  const auto value_of = [&](const std::string& key, const char* ends) {
    const std::size_t found = dictionary.find("'" + key + "':");
    if (found == std::string::npos) throw damaged(key);
    const std::size_t begin = found + key.size() + 3;
    return dictionary.substr(begin, dictionary.find_first_of(ends, begin) - begin);
  };

  const std::string type = value_of("descr", ",}");
  if (type.size() != 5 || !is_among(type.substr(1, 1), "< > |") ||
      !is_among(type.substr(2, 2), "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8 b1")) {
    throw InputError(file.name(), "its type " + in_quotes(type.substr(type.rfind('\'', 0) + 1, 3)) +
                                      " is not a real or whole number; save a dense array of float32");
  }
  const std::string order = value_of("fortran_order", ",}");
  if (order != "True" && order != "False") throw damaged("fortran_order");
  NpyHeader header{{type[2] == 'b' ? 'u' : type[2], type[3] - '0', type[1] == '>'}, order == "True", {}};

  const std::string shape = value_of("shape", ")");
  if (shape.rfind('(', 0) != 0) throw damaged("shape");
  for (const char *at = shape.data() + 1, *end = shape.data() + shape.size(); at != end;) {
    const auto [stop, error] = std::from_chars(at, end, header.shape.emplace_back());
    if (error != std::errc()) throw damaged("shape");
    at = stop + (*stop == 'L' ? 1 : 0);  // as Python 2 wrote long numbers
    if (*at == ',') ++at;
  }
  return header;
}

}  // namespace

template <class Scalar>
HostFeatures<Scalar> read_npy(InputFile& file, const VertexIds* vertices) {
  const NpyHeader header = read_npy_header(file);
  if (header.shape.empty() || header.shape.size() > 2) {
    throw InputError(file.name(), "the array has " + std::to_string(header.shape.size()) +
                                      " dimensions, and features have 2: vertices and features");
  }
  const std::uint64_t rows = header.shape[0];
  const std::uint64_t columns = header.shape.size() == 2 ? header.shape[1] : 1;
  check_feature_rows(file.name(), static_cast<double>(rows), static_cast<double>(columns), vertices);
  const auto table = allocate_features<Scalar>(file.name(), static_cast<double>(rows), static_cast<double>(columns));

  std::uint64_t row = 0;
  std::uint64_t column = 0;
  std::uint64_t& fast = header.by_columns ? row : column;
  std::uint64_t& slow = header.by_columns ? column : row;
  const std::uint64_t run = header.by_columns ? rows : columns;
  const std::uint64_t found =
      read_numbers(file, header.type, rows * columns, [&](const double* values, std::size_t size) {
        for (const double* value = values; value != values + size; ++value) {
          if (!is_feature<Scalar>(*value)) {
            throw InputError(file.name(), "the value at [" + std::to_string(row) + ", " + std::to_string(column) +
                                              "] " + why_no_feature(*value));
          }
          table(row, column) = static_cast<Scalar>(*value);
          if (++fast < run) continue;
          fast = 0;
          ++slow;
        }
      });
  if (found < rows * columns) {
    throw InputError(file.name(), "the file ends after " + std::to_string(found) + " of the " +
                                      std::to_string(rows * columns) + " numbers that its header promises");
  }
  if (!has_ended(file)) throw InputError(file.name(), "there are bytes after the array");
  return {table, {}, ""};
}

template HostFeatures<float> read_npy(InputFile&, const VertexIds*);
template HostFeatures<double> read_npy(InputFile&, const VertexIds*);

void write_npy(const std::string& path, const HostFeatures<float>::Dense& table) {
  constexpr char header_bytes = 118;  // with the 10 before them, a multiple of 64
  std::string header = std::string("{'descr': '") + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '>' : '<') +
                       "f4', 'fortran_order': False, 'shape': (" + std::to_string(table.extent(0)) + ", " +
                       std::to_string(table.extent(1)) + "), }";
  header.resize(header_bytes - 1, ' ');
  OutputFile file(path);
  file.write(std::string(npy_magic) + std::string{1, 0, header_bytes, 0} + header + '\n');
  const std::size_t row_bytes = table.extent(1) * sizeof(float);
  for (std::size_t row = 0; row < table.extent(0); ++row)
    file.write({reinterpret_cast<const char*>(table.data()) + row * row_bytes, row_bytes});
  file.close();
}

}  // namespace heddle::detail
