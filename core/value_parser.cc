#include "headrace/core/value_parser.h"

#include <charconv>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/strip.h"

namespace headrace {
namespace {

template <class T>
std::optional<T> WholeNumber(std::string_view text) {
  if (absl::ConsumePrefix(&text, "+") && text.starts_with('-'))
    return std::nullopt;
  T number{};
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    return std::nullopt;
  return number;
}

std::optional<Value> Number(std::string_view word) {
  if (const auto number = WholeNumber<int64_t>(word)) return *number;
  if (const auto number = WholeNumber<uint64_t>(word)) return *number;
  if (const auto number = WholeNumber<double>(word)) return *number;
  if (!absl::ConsumeSuffix(&word, "j")) return std::nullopt;
  if (const auto imaginary = WholeNumber<double>(word))
    return std::complex<double>(0, *imaginary);
  size_t sign = word.find_last_of("+-");
  if (sign != std::string_view::npos && sign > 0 &&
      absl::ascii_tolower(word[sign - 1]) == 'e') {
    sign = word.find_last_of("+-", sign - 1);
  }
  if (sign == std::string_view::npos) return std::nullopt;
  const auto real = WholeNumber<double>(word.substr(0, sign));
  const auto imaginary = WholeNumber<double>(word.substr(sign));
  if (!real || !imaginary) return std::nullopt;
  return std::complex<double>(*real, *imaginary);
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  absl::StatusOr<Value> WholeValue() {
    ABSL_RETURN_IF_ERROR(CheckLength());
    ABSL_ASSIGN_OR_RETURN(Value value, AnyValue(0));
    if (!AtEnd()) return Expected("the end");
    return value;
  }

  absl::StatusOr<std::vector<Call>> Calls() {
    ABSL_RETURN_IF_ERROR(CheckLength());
    takes_calls_ = true;
    std::vector<Call> calls;
    while (!AtEnd()) {
      if (!calls.empty() && !Take('|')) return Expected("'|' between steps");
      ABSL_ASSIGN_OR_RETURN(Call call, OneCall(0));
      calls.push_back(std::move(call));
    }
    return calls;
  }

 private:
  absl::Status CheckLength() const {
    if (text_.size() <= kMaxParsedLength) return absl::OkStatus();
    return InvalidArgument("text of ", text_.size(),
                           " bytes is above the limit of ", kMaxParsedLength);
  }

  bool AtEnd() {
    while (at_ < text_.size() && absl::ascii_isspace(text_[at_])) ++at_;
    return at_ == text_.size();
  }

  bool Take(char wanted) {
    if (AtEnd() || text_[at_] != wanted) return false;
    ++at_;
    return true;
  }

  absl::Status Expected(std::string_view what) {
    const std::string found =
        AtEnd() ? "the end" : Quoted(text_.substr(at_, 24));
    return InvalidArgument("expected ", what, " at column ", at_ + 1,
                           ", found ", found);
  }

  // The run of letters, digits and `extra` characters that comes next.
  std::string_view PeekWord(std::string_view extra) {
    if (AtEnd()) return {};
    size_t end = at_;
    while (end < text_.size() && (absl::ascii_isalnum(text_[end]) ||
                                  extra.find(text_[end]) != extra.npos))
      ++end;
    return text_.substr(at_, end - at_);
  }

  absl::StatusOr<std::string> Name(std::string_view what) {
    const std::string_view word = PeekWord("_");
    if (word.empty() || absl::ascii_isdigit(word[0])) return Expected(what);
    at_ += word.size();
    return std::string(word);
  }

  // Items up to `close`, with commas between them and perhaps after the last.
  absl::Status Items(char close, absl::FunctionRef<absl::Status()> item) {
    while (!Take(close)) {
      ABSL_RETURN_IF_ERROR(item());
      if (Take(close)) break;
      if (!Take(','))
        return Expected(
            absl::StrCat("',' or '", std::string_view(&close, 1), "'"));
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Call> OneCall(int depth) {
    Call call;
    ABSL_ASSIGN_OR_RETURN(call.name, Name("a step's name"));
    if (!Take('(')) return WithContext(Expected("'('"), call.name);
    const absl::Status status = Items(')', [&]() -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(std::string key, Name("key=value"));
      if (!Take('=')) return Expected(absl::StrCat("'=' after ", key));
      absl::StatusOr<Value> value = AnyValue(depth);
      if (!value.ok()) return WithContext(value.status(), key);
      call.args.emplace_back(std::move(key), *std::move(value));
      return absl::OkStatus();
    });
    if (!status.ok()) return WithContext(status, call.name);
    return call;
  }

  absl::StatusOr<Value> AnyValue(int depth) {
    if (depth > kMaxParsedDepth) {
      return InvalidArgument("brackets nest deeper than the limit of ",
                             kMaxParsedDepth);
    }
    if (Take('[')) return List(']', depth);
    if (Take('(')) return List(')', depth);
    if (Take('{')) return Dict(depth);
    if (Take('\'')) return String('\'');
    if (Take('"')) return String('"');

    const std::string_view word = PeekWord("_.+-");
    std::optional<Value> value = Number(word);
    if (!value &&
        (word.empty() || !(absl::ascii_isalpha(word[0]) || word[0] == '_')))
      return Expected("a value");
    const size_t start = std::exchange(at_, at_ + word.size());
    if (value) return *std::move(value);
    if (takes_calls_ && Take('(')) {
      at_ = start;
      return OneCall(depth + 1);
    }
    if (word == "None") return Value();
    if (word == "True" || word == "true") return Value(true);
    if (word == "False" || word == "false") return Value(false);
    return Value(word);
  }

  absl::StatusOr<Value> List(char close, int depth) {
    Value::List list;
    ABSL_RETURN_IF_ERROR(Items(close, [&]() -> absl::Status {
      ABSL_ASSIGN_OR_RETURN(list.emplace_back(), AnyValue(depth + 1));
      return absl::OkStatus();
    }));
    return Value(std::move(list));
  }

  absl::StatusOr<Value> Dict(int depth) {
    Value::Dict dict;
    ABSL_RETURN_IF_ERROR(Items('}', [&]() -> absl::Status {
      auto& entry = dict.emplace_back();
      ABSL_ASSIGN_OR_RETURN(entry.first, AnyValue(depth + 1));
      if (!Take(':')) return Expected("':'");
      ABSL_ASSIGN_OR_RETURN(entry.second, AnyValue(depth + 1));
      return absl::OkStatus();
    }));
    return Value(std::move(dict));
  }

  absl::StatusOr<Value> String(char quote) {
    const size_t start = at_;
    while (at_ < text_.size() && text_[at_] != quote)
      at_ += text_[at_] == '\\' ? 2 : 1;
    if (at_ >= text_.size())
      return InvalidArgument("the quote at column ", start, " is never closed");
    std::string value;
    for (std::string_view rest = text_.substr(start, at_++ - start);
         !rest.empty();) {
      // Python's \x takes two digits and C's takes any number, so unescape one
      // sequence at a time.
      const size_t length = rest.starts_with("\\x")   ? 4
                            : rest.starts_with("\\u") ? 6
                            : rest[0] == '\\'         ? 2
                                                      : 1;
      std::string piece;
      if (!absl::CUnescape(rest.substr(0, length), &piece)) {
        return InvalidArgument("the string at column ", start,
                               " has a bad escape, ",
                               Quoted(rest.substr(0, length)));
      }
      value += piece;
      rest.remove_prefix(std::min(length, rest.size()));
    }
    return Value(std::move(value));
  }

  std::string_view text_;
  size_t at_ = 0;
  bool takes_calls_ = false;
};

}  // namespace

absl::StatusOr<Value> ParseValue(std::string_view text) {
  return Parser(text).WholeValue();
}

absl::StatusOr<std::vector<Call>> ParseCalls(std::string_view text) {
  return Parser(text).Calls();
}

absl::StatusOr<Args::value_type> ParseAssignment(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    return InvalidArgument("expected KEY=VALUE, found ", Quoted(text));
  }
  const std::string_view key = text.substr(0, equals);
  const std::string_view rest = text.substr(equals + 1);
  absl::StatusOr<Value> value = ParseValue(rest);
  if (value.ok()) return Args::value_type(key, *std::move(value));
  if (rest.find_first_of("[({") == 0)
    return WithContext(value.status(), Printable(key));
  return Args::value_type(key, rest);
}

std::string FormatCall(std::string_view name, const Args& args) {
  return FormatValue(Call{std::string(name), args});
}

}  // namespace headrace
