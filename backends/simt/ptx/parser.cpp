// A recursive-descent parser for the structure of PTX. It knows declarations, scopes, labels and the shapes of
// operands, but no opcode: an instruction that the emulator lacks still parses, and stops the run only if a thread
// reaches it.
#include <array>
#include <charconv>
#include <cstring>

#include "heddle/backends/simt/fault.hpp"
#include "heddle/backends/simt/ptx/lexer.hpp"
#include "heddle/backends/simt/ptx/syntax.hpp"

namespace heddle::simt::ptx {
namespace {

using Kind = Token::Kind;

// Far beyond what a compiler writes; they keep damaged text from exhausting the stack or overflowing a size.
constexpr int deepest_nesting = 32;
constexpr std::uint64_t largest_size = std::uint64_t{1} << 40;

Argument parse_number(Lexer& lexer) {
  if (!lexer.at(Kind::number)) lexer.fail("a number");
  std::string_view text = lexer.peek().text;
  const auto check = [&](std::from_chars_result result) {
    if (result.ec != std::errc() || result.ptr != text.data() + text.size()) lexer.fail("a number");
  };
  Argument number;
  const char prefix = text.size() > 2 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  int base = text[0] == '0' ? 8 : 10;
  if (prefix == 'x' || prefix == 'b' || prefix == 'f' || prefix == 'd') {
    base = prefix == 'b' ? 2 : 16;
    text.remove_prefix(2);
    if (prefix == 'f') number.kind = Argument::Kind::f32;
    if (prefix == 'd') number.kind = Argument::Kind::f64;
  } else if (text.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    check(std::from_chars(text.data(), text.data() + text.size(), value));
    number.kind = Argument::Kind::f64;
    std::memcpy(&number.value, &value, sizeof value);
    lexer.next();
    return number;
  }
  if (text.back() == 'U') text.remove_suffix(1);
  check(std::from_chars(text.data(), text.data() + text.size(), number.value, base));
  lexer.next();
  return number;
}

Argument parse_signed_number(Lexer& lexer) {
  const bool negative = lexer.accept("-");
  Argument number = parse_number(lexer);
  if (negative && number.kind == Argument::Kind::integer) {
    number.value = 0 - number.value;
  } else if (negative) {
    number.value ^= std::uint64_t{1} << (number.kind == Argument::Kind::f32 ? 31 : 63);
  }
  return number;
}

std::uint64_t parse_size(Lexer& lexer, std::uint64_t times = 1) {
  const Argument number = parse_number(lexer);
  if (number.kind != Argument::Kind::integer || (times != 0 && number.value > largest_size / times)) {
    lexer.fail("a size that fits in memory just before the text");
  }
  return number.value * times;
}

std::uint64_t parse_offset(Lexer& lexer) {
  std::uint64_t offset = 0;
  while (lexer.accept("+") || lexer.at("-")) offset += parse_signed_number(lexer).value;
  return offset;
}

Argument parse_argument(Lexer& lexer, int depth = 0) {
  if (depth > deepest_nesting) lexer.fail("fewer nested brackets");
  Argument argument;
  if (lexer.at("{") || lexer.at("(")) {
    const std::string_view closing = lexer.next().text == "{" ? "}" : ")";
    argument.kind = Argument::Kind::list;
    while (!lexer.accept(closing)) {
      if (!argument.items.empty()) lexer.expect(",");
      argument.items.push_back(parse_argument(lexer, depth + 1));
    }
  } else if (lexer.accept("[")) {
    argument = parse_argument(lexer, depth + 1);
    argument.kind = Argument::Kind::address;
    while (lexer.accept(",")) argument.items.push_back(parse_argument(lexer, depth + 1));
    lexer.expect("]");
  } else if (lexer.at(Kind::number) || lexer.at("-")) {
    argument = parse_signed_number(lexer);
    if (lexer.accept("(")) {
      const int byte = argument.value == 0 ? 0 : __builtin_ctzll(argument.value) / 8;
      argument = parse_argument(lexer, depth + 1);
      argument.byte = byte;
      lexer.expect(")");
    }
    argument.value += parse_offset(lexer);
  } else {
    argument.kind = Argument::Kind::name;
    argument.negated = lexer.accept("!");
    argument.name = lexer.expect(Kind::word, "an operand");
    if (argument.name == "generic" && lexer.accept("(")) {
      argument.generic = true;
      argument.name = lexer.expect(Kind::word, "a name");
      lexer.expect(")");
    }
    argument.value = parse_offset(lexer);
  }
  if (!lexer.accept("|")) return argument;
  Argument pair;
  pair.kind = Argument::Kind::pair;
  pair.items.push_back(std::move(argument));
  pair.items.push_back(parse_argument(lexer, depth + 1));
  return pair;
}

bool at_variable(const Lexer& lexer) { return lexer.at(Kind::directive) && space_named(lexer.peek().text.substr(1)); }

// Everything before the name: .global .align 8 .v2 .u32
Variable parse_qualifiers(Lexer& lexer) {
  if (!at_variable(lexer)) lexer.fail("a declaration");
  Variable variable;
  variable.space = *space_named(lexer.next().text.substr(1));
  std::uint64_t elements = 1;
  bool about_pointee = false;
  while (lexer.at(Kind::directive)) {
    const std::string_view word = lexer.next().text.substr(1);
    if (const auto type = type_named(word)) {
      variable.type = *type;
    } else if (word == "align") {
      const std::uint64_t alignment = parse_size(lexer);
      if (alignment == 0 || (alignment & (alignment - 1)) != 0) lexer.fail("a power of two just before the text");
      if (!about_pointee) variable.alignment = alignment;
    } else if (word == "v2" || word == "v4") {
      elements = word[1] - '0';
      variable.aggregate = true;
    } else if (word == "attribute") {
      lexer.expect("(");
      lexer.expect(".managed");
      lexer.expect(")");
      variable.managed = true;
    } else if (word == "ptr") {
      about_pointee = true;
    } else if (word == "texref" || word == "surfref" || word == "samplerref") {
      variable.type = {Type::bits, 8};
    } else if (!about_pointee || !space_named(word)) {
      throw Fault(concatenate("cannot read the PTX: the qualifier .", word, " is not supported"));
    }
  }
  if (variable.type.bytes == 0) lexer.fail("a type");
  variable.bytes = variable.type.bytes * elements;
  variable.alignment = std::max(variable.alignment, variable.bytes);
  return variable;
}

Variable parse_declarator(Lexer& lexer, Variable variable) {
  variable.name = lexer.expect(Kind::word, "a name");
  if (lexer.accept("<")) {
    variable.range = parse_size(lexer);
    lexer.expect(">");
  }
  while (lexer.accept("[")) {
    variable.aggregate = true;
    variable.bytes = lexer.at("]") ? 0 : parse_size(lexer, variable.bytes);
    lexer.expect("]");
  }
  return variable;
}

void parse_variables(Lexer& lexer, Linkage linkage, std::map<std::string_view, Variable>& variables) {
  Variable qualifiers = parse_qualifiers(lexer);
  qualifiers.linkage = linkage;
  do {
    Variable variable = parse_declarator(lexer, qualifiers);
    if (lexer.accept("=")) variable.initializer = lexer.skip_statement();
    if (linkage != Linkage::external || variables.count(variable.name) == 0) variables[variable.name] = variable;
    if (variable.initializer.data() != nullptr) return;
  } while (lexer.accept(","));
  lexer.expect(";");
}

std::vector<Variable> parse_parameters(Lexer& lexer) {
  std::vector<Variable> parameters;
  if (!lexer.accept("(")) return parameters;
  while (!lexer.accept(")")) {
    if (!parameters.empty()) lexer.expect(",");
    parameters.push_back(parse_declarator(lexer, parse_qualifiers(lexer)));
  }
  return parameters;
}

Routine parse_routine(Lexer& lexer, Linkage linkage) {
  Routine routine;
  routine.linkage = linkage;
  routine.is_kernel = lexer.next().text == ".entry";
  routine.results = parse_parameters(lexer);
  routine.name = lexer.expect(Kind::word, "the name of a function");
  routine.parameters = parse_parameters(lexer);
  while (lexer.at(Kind::directive)) {
    const std::string_view word = lexer.next().text;
    if (word == ".pragma") {
      lexer.skip_statement();
      continue;
    }
    std::uint64_t product = 1;
    while (lexer.at(Kind::number)) {
      product = parse_size(lexer, product);
      lexer.accept(",");
    }
    // The other directives here advise ptxas, and do not change what the code computes.
    if (word == ".maxntid" || word == ".reqntid") routine.thread_limit = product;
    if (word == ".noreturn") routine.never_returns = true;
    if (word == ".reqnctapercluster" && product > 1) routine.needs_clusters = true;
  }
  if (!lexer.accept(";")) routine.body = lexer.skip_braces();
  return routine;
}

void parse_file(Lexer& lexer, Module& module) {
  const std::uint64_t number = parse_size(lexer);
  const std::string_view quoted = lexer.expect(Kind::quoted, "a file name");
  module.files[number] = quoted.substr(1, quoted.size() - 2);
  while (lexer.accept(",")) parse_number(lexer);
}

void parse_target(Lexer& lexer, Module& module) {
  do {
    const std::string_view word = lexer.expect(Kind::word, "a target");
    if (word.substr(0, 3) == "sm_") std::from_chars(word.data() + 3, word.data() + word.size(), module.architecture);
  } while (lexer.accept(","));
}

void parse_declaration(Lexer& lexer, Module& module) {
  Linkage linkage = Linkage::internal;
  if (lexer.accept(".visible")) {
    linkage = Linkage::visible;
  } else if (lexer.accept(".weak") || lexer.accept(".common")) {
    linkage = Linkage::weak;
  } else if (lexer.accept(".extern")) {
    linkage = Linkage::external;
  }
  if (!lexer.at(".entry") && !lexer.at(".func")) return parse_variables(lexer, linkage, module.variables);
  Routine routine = parse_routine(lexer, linkage);
  Routine& known = module.routines[routine.name];
  if (known.body.empty()) known = std::move(routine);
}

class BodyParser {
 public:
  explicit BodyParser(std::string_view text) : lexer_(text) {}

  Body parse() {
    lexer_.expect("{");
    body_.scopes.emplace_back();
    for (int depth = 1; depth > 0;) {
      if (lexer_.accept("{")) {
        if (++depth > deepest_nesting) lexer_.fail("fewer nested braces");
        body_.scopes.emplace_back().parent = scope_;
        scope_ = body_.scopes.size() - 1;
      } else if (lexer_.accept("}")) {
        --depth;
        scope_ = body_.scopes[scope_].parent;
      } else if (lexer_.accept(".loc")) {
        parse_location();
      } else if (lexer_.at(".pragma") || lexer_.at(";")) {
        lexer_.skip_statement();
      } else if (lexer_.at(Kind::directive)) {
        parse_variables(lexer_, Linkage::internal, body_.scopes[scope_].variables);
      } else {
        parse_statement();
      }
    }
    return std::move(body_);
  }

 private:
  using Position = std::array<std::uint64_t, 3>;  // file, line and column

  Position parse_position() { return {parse_size(lexer_), parse_size(lexer_), parse_size(lexer_)}; }

  // inlined_at repeats the position of an earlier .loc, which in turn says where that was inlined.
  void parse_location() {
    const Position position = parse_position();
    Location location{position[0], position[1]};
    while (lexer_.accept(",")) {
      if (lexer_.accept("inlined_at")) {
        const auto caller = latest_.find(parse_position());
        if (caller != latest_.end()) location.inlined_at = caller->second;
      } else {
        lexer_.expect("function_name");
        parse_argument(lexer_);
      }
    }
    latest_[position] = static_cast<int>(body_.locations.size());
    body_.locations.push_back(location);
  }

  void parse_label(std::string_view name) {
    Scope& scope = body_.scopes[scope_];
    if (lexer_.accept(".branchtargets")) {
      scope.branch_tables[name] = parse_arguments();
      lexer_.expect(";");
    } else if (lexer_.at(".callprototype") || lexer_.at(".calltargets")) {
      lexer_.skip_statement();  // a call is checked against the function that it actually reaches
    } else {
      scope.labels[name] = body_.statements.size();
    }
  }

  std::vector<Argument> parse_arguments() {
    std::vector<Argument> arguments;
    while (!lexer_.at(";")) {
      if (!arguments.empty()) lexer_.expect(",");
      arguments.push_back(parse_argument(lexer_));
    }
    return arguments;
  }

  void parse_statement() {
    const Token first = lexer_.peek();
    Statement statement;
    if (lexer_.accept("@")) {
      statement.guard_negated = lexer_.accept("!");
      statement.guard = lexer_.expect(Kind::word, "a predicate");
    }
    const Token opcode = lexer_.peek();
    lexer_.expect(Kind::word, "an instruction");
    if (statement.guard.empty() && lexer_.accept(":")) return parse_label(opcode.text);
    while (lexer_.at(Kind::directive)) lexer_.next();
    statement.opcode = lexer_.since(opcode);
    statement.arguments = parse_arguments();
    statement.text = lexer_.since(first);
    statement.scope = scope_;
    statement.location = static_cast<int>(body_.locations.size()) - 1;
    lexer_.next();
    body_.statements.push_back(std::move(statement));
  }

  Lexer lexer_;
  Body body_;
  std::size_t scope_ = 0;
  std::map<Position, int> latest_;
};

void flatten(Argument& argument, std::vector<Argument>& elements) {
  if (argument.kind != Argument::Kind::list) return elements.push_back(std::move(argument));
  for (Argument& item : argument.items) flatten(item, elements);
}

}  // namespace

Module parse_module(std::string_view text) {
  Lexer lexer(text);
  Module module;
  while (!lexer.at(Kind::end)) {
    if (lexer.accept(".version")) {
      lexer.expect(Kind::number, "a version");
    } else if (lexer.accept(".target")) {
      parse_target(lexer, module);
    } else if (lexer.accept(".address_size")) {
      lexer.expect("64");
    } else if (lexer.accept(".file")) {
      parse_file(lexer, module);
    } else if (lexer.accept(".section")) {
      lexer.next();
      lexer.skip_braces();
    } else if (lexer.accept(".alias")) {
      const std::string_view alias = lexer.expect(Kind::word, "a name");
      lexer.expect(",");
      module.aliases[alias] = lexer.expect(Kind::word, "a name");
      lexer.expect(";");
    } else if (lexer.at(".pragma")) {
      lexer.skip_statement();
    } else {
      parse_declaration(lexer, module);
    }
  }
  return module;
}

Body parse_body(std::string_view text) { return BodyParser(text).parse(); }

std::vector<Argument> parse_initializer(std::string_view text) {
  Lexer lexer(text);
  Argument whole = parse_argument(lexer);
  if (!lexer.at(Kind::end)) lexer.fail("the end of an initializer");
  std::vector<Argument> elements;
  flatten(whole, elements);
  return elements;
}

}  // namespace heddle::simt::ptx
