#include "headrace/core/param_traits.h"

namespace headrace::internal {
namespace {

const Tensor* AsScalarArray(const Value& value) {
  const auto* tensor = value.get<Tensor>();
  return tensor != nullptr && tensor->rank() == 0 ? tensor : nullptr;
}

}  // namespace

absl::Status WrongType(std::string_view what, const Value& value) {
  return Marked(
      InvalidArgument("expected ", what, ", found ", DescribeValue(value)),
      Mistake::kType);
}

absl::StatusOr<bool> ToBool(const Value& value) {
  if (const auto* flag = value.get<bool>()) return *flag;
  if (const Tensor* array = AsScalarArray(value))
    return ToBool(ToNestedLists(*array));
  const auto* number = value.get<int64_t>();
  if (number != nullptr && (*number == 0 || *number == 1)) return *number == 1;
  return WrongType("True or False", value);
}

absl::StatusOr<int64_t> ToInt(const Value& value, int64_t lowest,
                              int64_t highest) {
  if (const Tensor* array = AsScalarArray(value))
    return ToInt(ToNestedLists(*array), lowest, highest);
  const auto* number = value.get<int64_t>();
  if (number == nullptr && value.get<uint64_t>() == nullptr)
    return WrongType("an integer", value);
  if (number != nullptr && *number >= lowest && *number <= highest)
    return *number;
  return InvalidArgument(DescribeValue(value), " is outside [", lowest, ", ",
                         highest, "]");
}

absl::StatusOr<uint64_t> ToUInt64(const Value& value) {
  if (const Tensor* array = AsScalarArray(value))
    return ToUInt64(ToNestedLists(*array));
  if (const auto* number = value.get<uint64_t>()) return *number;
  const auto* number = value.get<int64_t>();
  if (number != nullptr && *number >= 0) return static_cast<uint64_t>(*number);
  return WrongType("an integer from 0 to 2^64 - 1", value);
}

absl::StatusOr<double> ToDouble(const Value& value) {
  if (const auto* number = value.get<double>()) return *number;
  if (const auto* number = value.get<int64_t>())
    return static_cast<double>(*number);
  if (const auto* number = value.get<uint64_t>())
    return static_cast<double>(*number);
  if (const Tensor* array = AsScalarArray(value))
    return ToDouble(ToNestedLists(*array));
  return WrongType("a number", value);
}

absl::Status ForEachItem(const Value& value,
                         absl::FunctionRef<absl::Status(const Value&)> visit) {
  if (const auto* tensor = value.get<Tensor>()) {
    return tensor->rank() <= 1 ? ForEachElement(*tensor, visit)
                               : ForEachItem(ToNestedLists(*tensor), visit);
  }
  const auto* list = value.get<Value::List>();
  if (list == nullptr) return visit(value);
  for (const Value& item : *list) ABSL_RETURN_IF_ERROR(visit(item));
  return absl::OkStatus();
}

}  // namespace headrace::internal

namespace headrace {

absl::StatusOr<NamedTexts> ParamTraits<NamedTexts>::FromValue(
    const Value& value) {
  const auto* dict = value.get<Value::Dict>();
  if (dict == nullptr) return internal::WrongType("a dict of strings", value);
  NamedTexts field;
  for (const auto& [key, item] : *dict) {
    auto& [name, text] = field.emplace_back();
    ABSL_ASSIGN_OR_RETURN(name, ParamTraits<std::string>::FromValue(key));
    ABSL_ASSIGN_OR_RETURN(text, ParamTraits<std::string>::FromValue(item));
  }
  return field;
}

}  // namespace headrace
