#include "headrace/kernels/pad/per_side.h"

#include <algorithm>
#include <type_traits>

namespace headrace {
namespace {

bool IsSequence(const Value& value) {
  const auto* array = value.get<Tensor>();
  return value.get<Value::List>() != nullptr ||
         (array != nullptr && array->rank() > 0);
}

// The items of a list or an array; any other value counts as one item. An
// array's items are stored in `items`, and stay arrays, because their dtype
// decides a ramp's precision.
absl::Span<const Value> ItemsOf(const Value& value, Value::List& items) {
  if (const auto* list = value.get<Value::List>()) return *list;
  if (!IsSequence(value)) return absl::MakeSpan(&value, 1);
  const Tensor& array = *value.get<Tensor>();
  // More than kMaxRank items is always an error, so one extra is enough.
  for (int64_t i = 0; i < std::min<int64_t>(array.shape()[0], kMaxRank + 1);
       ++i)
    items.emplace_back(array.Row(i));
  return items;
}

template <class T>
absl::StatusOr<T> ParseOne(const Value& value) {
  if constexpr (std::is_same_v<T, Value>) {
    if (IsSequence(value)) return internal::WrongType("a number", value);
    return value;
  } else {
    return ParamTraits<T>::FromValue(value);
  }
}

template <class T>
absl::StatusOr<typename PerSide<T>::Pair> ParsePair(const Value& value) {
  Value::List made;
  const absl::Span<const Value> items = ItemsOf(value, made);
  if (items.empty() || items.size() > 2)
    return internal::WrongType("one value or a pair (before, after)", value);
  ABSL_ASSIGN_OR_RETURN(T before, ParseOne<T>(items.front()));
  ABSL_ASSIGN_OR_RETURN(T after, ParseOne<T>(items.back()));
  return typename PerSide<T>::Pair(std::move(before), std::move(after));
}

}  // namespace

template <class T>
auto PerSide<T>::Broadcast(int rank) const
    -> absl::StatusOr<std::vector<Pair>> {
  if (!axes_.has_value()) {
    if (pairs_.size() == 1) return std::vector<Pair>(rank, pairs_[0]);
    if (std::ssize(pairs_) == rank) return pairs_;
    return InvalidArgument(pairs_.size(), " pairs do not fit a tensor of rank ",
                           rank);
  }
  if (axes_->size() != pairs_.size())
    return InvalidArgument(pairs_.size(), " pairs do not fit ", axes_->size(),
                           " axes");
  std::vector<Pair> all(rank, Pair(0, 0));
  std::vector<bool> seen(rank);
  for (size_t i = 0; i < pairs_.size(); ++i) {
    ABSL_ASSIGN_OR_RETURN(const int axis, ResolveAxis((*axes_)[i], rank));
    if (seen[axis]) return InvalidArgument("axis ", axis, " is repeated");
    seen[axis] = true;
    all[axis] = pairs_[i];
  }
  return all;
}

template <class T>
std::string ParamTraits<PerSide<T>>::TypeName() {
  constexpr bool kWidths = std::is_same_v<T, int64_t>;
  const char* one = std::is_same_v<T, Value> ? "complex" : "int";
  return absl::StrCat(one, " | list[", one, "] | list[list[", one, "]]",
                      kWidths ? " | dict[int, int | list[int]]" : "");
}

template <class T>
absl::StatusOr<PerSide<T>> ParamTraits<PerSide<T>>::FromValue(
    const Value& value) {
  std::vector<typename PerSide<T>::Pair> pairs;
  if (const auto* dict = value.get<Value::Dict>();
      dict != nullptr && std::is_same_v<T, int64_t>) {
    std::vector<int64_t> axes;
    for (const auto& [axis, widths] : *dict) {
      ABSL_ASSIGN_OR_RETURN(axes.emplace_back(), ParseOne<int64_t>(axis));
      ABSL_ASSIGN_OR_RETURN(auto pair, ParsePair<T>(widths));
      pairs.push_back(std::move(pair));
    }
    return PerSide<T>::OnAxes(std::move(axes), std::move(pairs));
  }
  Value::List made;
  absl::Span<const Value> rows = ItemsOf(value, made);
  if (!std::all_of(rows.begin(), rows.end(), IsSequence))
    rows = absl::MakeSpan(&value, 1);
  pairs.reserve(rows.size());
  for (const Value& row : rows) {
    ABSL_ASSIGN_OR_RETURN(auto pair, ParsePair<T>(row));
    pairs.push_back(std::move(pair));
  }
  return PerSide<T>(std::move(pairs));
}

template <class T>
Value ParamTraits<PerSide<T>>::ToValue(const PerSide<T>& field) {
  Value::List rows;
  for (const auto& pair : field.pairs())
    rows.emplace_back(Value::List{pair.before, pair.after});
  if (!field.axes().has_value())
    return rows.size() == 1 ? rows[0] : Value(rows);
  Value::Dict dict;
  for (size_t i = 0; i < std::min(rows.size(), field.axes()->size()); ++i)
    dict.emplace_back((*field.axes())[i], rows[i]);
  return dict;
}

template class PerSide<int64_t>;
template class PerSide<double>;
template class PerSide<Value>;
template struct ParamTraits<PerSide<int64_t>>;
template struct ParamTraits<PerSide<double>>;
template struct ParamTraits<PerSide<Value>>;

}  // namespace headrace
