// Splits PTX text into tokens, on demand and without copying. An opcode with its modifiers (ld.global.u32) is one word,
// and so is each directive (.reg); bodies that nobody has asked for are passed over by matching braces.
#pragma once

#include <string>
#include <string_view>

namespace heddle::simt::ptx {

struct Token {
  enum class Kind { end, word, directive, number, quoted, symbol };
  Kind kind = Kind::end;
  std::string_view text;
};

class Lexer {
 public:
  explicit Lexer(std::string_view text);

  const Token& peek() const { return token_; }
  bool at(Token::Kind kind) const { return token_.kind == kind; }
  bool at(std::string_view text) const { return token_.text == text; }
  Token next();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  std::string_view expect(Token::Kind kind, std::string_view description);

  // At an opening brace: moves past the matching one and returns the text from the one to the other.
  std::string_view skip_braces();
  // Moves past the next semicolon and returns the text before it.
  std::string_view skip_statement();
  // The text from the start of an earlier token up to the present one.
  std::string_view since(const Token& first) const;

  [[noreturn]] void fail(std::string_view expected) const;

 private:
  void advance();
  bool skip_comment();
  void skip_quoted();
  char character(std::size_t ahead = 0) const {
    return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
  }

  std::string_view text_;
  std::size_t position_ = 0;
  Token token_;
};

}  // namespace heddle::simt::ptx
