// The scanner behind lexer.hpp. Characters are classed by hand because <cctype> follows the traced program's locale.
#include "heddle/backends/simt/ptx/lexer.hpp"

#include <algorithm>

#include "heddle/backends/simt/fault.hpp"

namespace heddle::simt::ptx {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$'; }
bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text) { advance(); }

Token Lexer::next() {
  const Token token = token_;
  advance();
  return token;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  advance();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!accept(text)) fail(concatenate("'", text, "'"));
}

std::string_view Lexer::expect(Token::Kind kind, std::string_view description) {
  if (!at(kind)) fail(description);
  return next().text;
}

std::string_view Lexer::skip_braces() {
  if (!at("{")) fail("'{'");
  const Token first = token_;
  for (std::size_t depth = 1; depth > 0;) {
    if (position_ >= text_.size()) fail("a brace that closes the one");
    const char c = text_[position_];
    if (c == '"') {
      skip_quoted();
    } else if (c != '/' || !skip_comment()) {
      depth += (c == '{') - (c == '}');
      ++position_;
    }
  }
  advance();
  return since(first);
}

std::string_view Lexer::skip_statement() {
  const Token first = token_;
  while (!at(";")) {
    if (at(Token::Kind::end)) fail("';'");
    if (at("{")) {
      skip_braces();
    } else {
      advance();
    }
  }
  const std::string_view text = since(first);
  advance();
  return text;
}

std::string_view Lexer::since(const Token& first) const {
  return {first.text.data(), static_cast<std::size_t>(token_.text.data() - first.text.data())};
}

void Lexer::fail(std::string_view expected) const {
  if (at(Token::Kind::end)) throw Fault(concatenate("cannot read the PTX: expected ", expected, " at its end"));
  const std::string_view rest = text_.substr(token_.text.data() - text_.data(), 60);
  throw Fault(concatenate("cannot read the PTX: expected ", expected, " at '", rest.substr(0, rest.find('\n')), "'"));
}

bool Lexer::skip_comment() {
  if (character() != '/' || (character(1) != '/' && character(1) != '*')) return false;
  const std::string_view closing = character(1) == '/' ? "\n" : "*/";
  const std::size_t found = text_.find(closing, position_ + 2);
  position_ = found == std::string_view::npos ? text_.size() : found + closing.size();
  return true;
}

void Lexer::skip_quoted() {
  for (++position_; position_ < text_.size() && character() != '"'; ++position_) {
    if (character() == '\\') ++position_;
  }
  position_ = std::min(position_ + 1, text_.size());
}

void Lexer::advance() {
  do {
    while (is_space(character())) ++position_;
  } while (skip_comment());

  const std::size_t start = position_;
  const char first = character();
  if (position_ >= text_.size()) {
    token_.kind = Token::Kind::end;
  } else if (is_digit(first)) {
    token_.kind = Token::Kind::number;
    const bool decimal = first != '0' || !is_letter(character(1));
    while (is_digit(character()) || is_letter(character()) || character() == '.') {
      const bool exponent = decimal && (character() == 'e' || character() == 'E');
      position_ += exponent && (character(1) == '-' || character(1) == '+') ? 2 : 1;
    }
  } else if (is_letter(first) || first == '%' || first == '.') {
    token_.kind = first == '.' ? Token::Kind::directive : Token::Kind::word;
    for (++position_;; ++position_) {
      if (character() == ':' && character(1) == ':') {
        ++position_;
      } else if (!is_letter(character()) && !is_digit(character()) && (character() != '.' || first == '.')) {
        break;
      }
    }
  } else if (first == '"') {
    token_.kind = Token::Kind::quoted;
    skip_quoted();
  } else {
    token_.kind = Token::Kind::symbol;
    ++position_;
  }
  token_.text = text_.substr(start, position_ - start);
}

}  // namespace heddle::simt::ptx
