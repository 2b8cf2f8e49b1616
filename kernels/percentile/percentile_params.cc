#include "headrace/kernels/percentile/percentile_params.h"

#include <string>
#include <utility>
#include <vector>

#include "headrace/core/param_traits.h"

namespace headrace {
namespace {

// A number, or lists of numbers nested to one depth, as NumPy reads them.
class NestedNumbers {
 public:
  absl::Status Read(const Value& value) {
    for (const Value* first = &value; first != nullptr;) {
      if (const auto* array = first->get<Tensor>()) {
        shape.insert(shape.end(), array->shape().begin(), array->shape().end());
        break;
      }
      const auto* list = first->get<Value::List>();
      if (list == nullptr) break;
      shape.push_back(std::ssize(*list));
      first = list->empty() ? nullptr : &list->front();
    }
    return Append(value, 0);
  }

  std::vector<double> values;
  Shape shape;
  bool has_float = false;

 private:
  absl::Status Append(const Value& value, size_t depth) {
    if (const auto* array = value.get<Tensor>()) {
      // Convert an array of the wrong shape to lists, so that it gets the same
      // error as a list would.
      if (Dims(array->shape()) != Dims(shape).subspan(depth))
        return Append(ToNestedLists(*array), depth);
      return ForEachElement(*array, [this](const Value& element) {
        return Append(element, shape.size());
      });
    }
    if (depth == shape.size()) {
      const auto* flag = value.get<bool>();
      ABSL_ASSIGN_OR_RETURN(
          const double number,
          flag != nullptr ? *flag : internal::ToDouble(value));
      has_float |= value.get<double>() != nullptr;
      values.push_back(number);
      return absl::OkStatus();
    }
    const auto* list = value.get<Value::List>();
    if (list == nullptr || std::ssize(*list) != shape[depth])
      return internal::WrongType(absl::StrCat("a list of ", shape[depth]),
                                 value);
    for (const Value& item : *list)
      ABSL_RETURN_IF_ERROR(Append(item, depth + 1));
    return absl::OkStatus();
  }
};

void DeclareAxis(ParamList& list, ReducedAxes& axis) {
  list.Optional("axis", axis,
                "The axis or axes to reduce. None is all of them.");
}

void DeclareKeepdims(ParamList& list, bool& keepdims) {
  list.Optional("keepdims", keepdims,
                "Whether the reduced axes stay, with size 1.");
}

void DeclareOverwrite(ParamList& list, bool& overwrite_input) {
  list.Optional("overwrite_input", overwrite_input,
                "Accepted as in NumPy, but the input is never changed.");
}

// Declares the parameters that follow `q`.
template <class Params>
void DeclareOptions(ParamList& list, Params& params) {
  DeclareAxis(list, params.axis);
  list.Optional("method", params.method,
                "Where q falls among the sorted values, and what lies between "
                "two of them.")
      .Alias("interpolation");
  DeclareKeepdims(list, params.keepdims);
  list.Optional("weights", params.weights,
                "How much each value counts, for the method inverted_cdf only. "
                "They have the input's shape, or that of the reduced axes in "
                "the order given.");
  DeclareOverwrite(list, params.overwrite_input);
}

}  // namespace

absl::StatusOr<QuantileLevels> QuantileLevels::From(const Value& value) {
  if (const auto* number = value.get<double>()) return QuantileLevels(*number);
  if (const auto* number = value.get<int64_t>()) return QuantileLevels(*number);
  NestedNumbers numbers;
  ABSL_RETURN_IF_ERROR(numbers.Read(value));
  if (numbers.shape.size() > 2)
    return InvalidArgument("shape ", FormatShape(numbers.shape),
                           " has more than two axes");
  QuantileLevels levels;
  levels.values_ = std::move(numbers.values);
  levels.shape_.assign(numbers.shape.begin(), numbers.shape.end());
  if (!numbers.has_float && !levels.values_.empty())
    levels.dtype_ = DType::kInt64;
  const auto* array = value.get<Tensor>();
  if (array != nullptr &&
      (IsFloat(array->dtype()) || IsInteger(array->dtype())))
    levels.dtype_ = array->dtype();
  return levels;
}

template <>
struct ParamTraits<QuantileLevels> {
  static std::string TypeName() { return "float | list[float] | array"; }
  static absl::StatusOr<QuantileLevels> FromValue(const Value& value) {
    return QuantileLevels::From(value);
  }
  static Value ToValue(const QuantileLevels& field) {
    if (!field.is_given()) return {};
    const auto array =
        Tensor::Wrap(field.values().data(), DType::kFloat64, field.shape());
    return array.ok() ? ToNestedLists(*array) : Value();
  }
};

template <>
struct ParamTraits<ReducedAxes> {
  using List = ParamTraits<std::vector<int64_t>>;

  static std::string TypeName() { return List::TypeName() + " | None"; }
  static absl::StatusOr<ReducedAxes> FromValue(const Value& value) {
    if (value.is_none()) return ReducedAxes();
    if (const auto* axis = value.get<int64_t>()) return ReducedAxes(*axis);
    ABSL_ASSIGN_OR_RETURN(const std::vector<int64_t> axes,
                          List::FromValue(value));
    return ReducedAxes(axes);
  }
  static Value ToValue(const ReducedAxes& field) {
    if (field.is_all()) return {};
    return Value::List(field.list().begin(), field.list().end());
  }
};

template <>
struct ParamTraits<Tensor> {
  static std::string TypeName() { return "array"; }
  static absl::StatusOr<Tensor> FromValue(const Value& value) {
    if (const auto* array = value.get<Tensor>()) return *array;
    NestedNumbers numbers;
    ABSL_RETURN_IF_ERROR(numbers.Read(value));
    return Tensor::FromValues<double>(numbers.shape, numbers.values);
  }
  static Value ToValue(const Tensor& field) { return field; }
};

void PercentileParams::Declare(ParamList& list) {
  list.Required("q", q,
                "The percentile, or an array of them with at most two axes.")
      .Between(0, 100);
  DeclareOptions(list, *this);
}

void QuantileParams::Declare(ParamList& list) {
  list.Required("q", q,
                "The quantile, or an array of them with at most two axes.")
      .Between(0, 1);
  DeclareOptions(list, *this);
}

void MedianParams::Declare(ParamList& list) {
  DeclareAxis(list, axis);
  DeclareKeepdims(list, keepdims);
  DeclareOverwrite(list, overwrite_input);
}

}  // namespace headrace
