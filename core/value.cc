#include "headrace/core/value.h"

#include <charconv>
#include <cmath>
#include <cstring>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"

namespace headrace {
namespace {

Value ReadElement(DType dtype, const std::byte* data) {
  return VisitDType(dtype, [data]<class T>(T element) -> Value {
    if constexpr (std::is_same_v<T, bool>) return *data != std::byte{0};
    std::memcpy(&element, data, sizeof element);
    if constexpr (requires { element.ToFloat(); }) {
      return element.ToFloat();
    } else if constexpr (IsComplex(kDTypeOf<T>)) {
      return std::complex<double>(element);
    } else {
      return element;
    }
  });
}

absl::Status VisitFrom(const Tensor& tensor, int axis, const std::byte* data,
                       absl::FunctionRef<absl::Status(const Value&)> visit) {
  if (axis == tensor.rank()) return visit(ReadElement(tensor.dtype(), data));
  for (int64_t i = 0; i < tensor.shape()[axis]; ++i) {
    ABSL_RETURN_IF_ERROR(
        VisitFrom(tensor, axis + 1, data + i * tensor.strides()[axis], visit));
  }
  return absl::OkStatus();
}

// The shortest text that parses back to the same double, with ".0" added if it
// would read as an integer.
std::string FormatDouble(double value) {
  if (std::isnan(value)) return "nan";
  char digits[32];
  std::string text(digits,
                   std::to_chars(digits, digits + sizeof digits, value).ptr);
  if (text.find_first_of(".en") == std::string::npos) text += ".0";
  return text;
}

void AppendValue(std::string* out, const Value& value) {
  *out += FormatValue(value);
}

}  // namespace

Value::Value(Call value) : data_(std::move(value)) {}
Value::Value(const Value&) = default;
Value::Value(Value&&) noexcept = default;
Value& Value::operator=(const Value&) = default;
Value& Value::operator=(Value&&) noexcept = default;
Value::~Value() = default;

absl::Status ForEachElement(
    const Tensor& tensor, absl::FunctionRef<absl::Status(const Value&)> visit) {
  if (tensor.size() == 0) return absl::OkStatus();
  return VisitFrom(tensor, 0, tensor.data(), visit);
}

Value ToNestedLists(const Tensor& tensor) {
  if (tensor.rank() == 0) return ReadElement(tensor.dtype(), tensor.data());
  Value::List rows;
  for (int64_t i = 0; i < tensor.shape()[0]; ++i)
    rows.push_back(ToNestedLists(tensor.Row(i)));
  return rows;
}

std::string FormatValue(const Value& value) {
  if (const auto* flag = value.get<bool>()) return *flag ? "True" : "False";
  if (const auto* number = value.get<int64_t>()) return absl::StrCat(*number);
  if (const auto* number = value.get<uint64_t>()) return absl::StrCat(*number);
  if (const auto* number = value.get<double>()) return FormatDouble(*number);
  if (const auto* number = value.get<std::complex<double>>()) {
    const std::string imaginary = FormatDouble(number->imag());
    return absl::StrCat(FormatDouble(number->real()),
                        imaginary[0] == '-' ? "" : "+", imaginary, "j");
  }
  if (const auto* text = value.get<std::string>()) {
    return absl::StrCat(
        "'",
        Printable(absl::StrReplaceAll(*text, {{"\\", "\\\\"}, {"'", "\\'"}})),
        "'");
  }
  if (const auto* list = value.get<Value::List>()) {
    return absl::StrCat("[", absl::StrJoin(*list, ", ", AppendValue), "]");
  }
  if (const auto* dict = value.get<Value::Dict>()) {
    return absl::StrCat(
        "{",
        absl::StrJoin(*dict, ", ",
                      absl::PairFormatter(&AppendValue, ": ", &AppendValue)),
        "}");
  }
  if (const auto* tensor = value.get<Tensor>())
    return FormatValue(ToNestedLists(*tensor));
  if (const auto* call = value.get<Call>()) {
    return absl::StrCat(
        call->name, "(",
        absl::StrJoin(
            call->args, ", ",
            absl::PairFormatter(absl::AlphaNumFormatter(), "=", &AppendValue)),
        ")");
  }
  return "None";
}

std::string DescribeValue(const Value& value) {
  constexpr int kLongest = 80;
  const auto* tensor = value.get<Tensor>();
  if (tensor != nullptr && (tensor->size() > kLongest || tensor->size() == 0)) {
    return absl::StrCat("an array of ", Describe(*tensor));
  }
  const std::string text = FormatValue(value);
  return text.size() <= kLongest ? text
                                 : Printable(text.substr(0, kLongest)) + "...";
}

}  // namespace headrace
