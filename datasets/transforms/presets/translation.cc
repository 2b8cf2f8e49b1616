#include "headrace/datasets/transforms/presets/translation.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "headrace/datasets/transforms/presets/libraries.h"

namespace headrace::presets {

int64_t Translation::Count(const std::string& key) {
  constexpr int64_t kMost = 1 << 20;
  const auto count = Need<int64_t>(key);
  if (count < 1 || count > kMost)
    Fail(key, ": expected 1 to ", kMost, ", found ", count);
  return std::clamp<int64_t>(count, 1, kMost);
}

Translation::Size Translation::SizeOf(const std::string& key) {
  const Value size = config.Peek(key);
  read.push_back(key);
  const auto* pair = size.get<Value::List>();
  Value::Dict members = {{"height", size}, {"width", size}};
  if (pair != nullptr && pair->size() == 2) {
    members = {{"height", (*pair)[0]}, {"width", (*pair)[1]}};
  } else if (const auto* given = size.get<Value::Dict>()) {
    members = *given;
  } else if (key == "size" && !IsOn("default_to_square")) {
    members = {{"shortest_edge", size}};
  }
  Size result;
  for (const auto& [name, value] : members) {
    if (value.is_none()) continue;
    const absl::StatusOr<int64_t> number =
        ParamTraits<int64_t>::FromValue(value);
    config.Fail(WithContext(number.status(), key));
    result[*name.get<std::string>()] = number.value_or(1);
  }
  return result;
}

Value::List Translation::Members(const std::string& key,
                                 const std::vector<std::string>& names) {
  Size size = SizeOf(key);
  Value::List values;
  for (const std::string& name : names) {
    if (!size.contains(name)) Fail(key, ": ", name, " is missing");
    values.emplace_back(size[name]);
    size.erase(name);
  }
  if (!size.empty())
    Fail(key, ": ", Quoted(size.begin()->first), " is not implemented here");
  return values;
}

Args Translation::WithFilter(Args args) {
  const auto filter =
      Get<Interpolation>("resample").value_or(Interpolation::kBilinear);
  args.emplace_back("interpolation", ValueOf(filter == Interpolation::kNearest
                                                 ? Interpolation::kNearestExact
                                                 : filter));
  args.emplace_back("arithmetic", ValueOf(arithmetic));
  if (!antialiases && has_floats && filter == Interpolation::kBicubic)
    Fail("resample: bicubic is not implemented for this family");
  if (!antialiases) args.emplace_back("antialias", false);
  if (!antialiases && has_floats && variant.has_one_thread)
    args.emplace_back("one_thread", true);
  if (!antialiases && has_floats && variant.fuses_places)
    args.emplace_back("fused_places", true);
  return args;
}

void Translation::AddResize(Value size) {
  Add("resize", WithFilter({{"size", std::move(size)}}));
}

void Translation::AddFit(std::string_view rule, Value size, Args more) {
  more.emplace_back("size", std::move(size));
  more.emplace_back("rule", rule);
  Add("resize_keep_ratio", WithFilter(std::move(more)));
}

void Translation::AddCrop(Value size) {
  Add("center_crop", {{"size", std::move(size)},
                      {"rounding", is_torch() ? "toward_zero" : "down"}});
}

void Translation::StartTiles(Args args) {
  last = {"tiles", WithFilter(std::move(args))};
  first_held = calls.size();
}

}  // namespace headrace::presets
