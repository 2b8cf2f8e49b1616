#include "headrace/datasets/loader/state.h"

#include "absl/strings/str_format.h"
#include "headrace/core/fork.h"
#include "nlohmann/json.hpp"

namespace headrace::internal {
namespace {

using Json = nlohmann::json;

constexpr char kFormat[] = "headrace.loader";
constexpr int kVersion = 1;

// 64-bit numbers are text, because some JSON readers round them.
std::string Hex(uint64_t value) { return absl::StrFormat("%016x", value); }

Json DatasetOf(const LoaderPlan& plan, uint64_t fingerprint) {
  const DatasetInfo& info = plan.dataset->info();
  return {{"kind", Printable(info.kind)},
          {"split", Printable(info.split)},
          {"count", info.size},
          {"shape", FormatShape(info.sample_shape)},
          {"digest", Hex(fingerprint)}};
}

Json OrderOf(const LoaderPlan& plan) {
  return {{"kind", plan.order.name()},
          {"seed", absl::StrCat(plan.options.seed)},
          {"length", plan.order.length()},
          {"weights", Hex(plan.order.weights_digest())}};
}

const Json& Member(const Json& object, const std::string& key) {
  const auto found = object.find(key);
  return found == object.end() ? MakeOnce([] { return Json(); }) : *found;
}

std::string Show(const Json& value) {
  if (value.is_null()) return "missing";
  return value.is_string()      ? Quoted(value.get_ref<const std::string&>())
         : value.is_primitive() ? value.dump()
                                : value.type_name();
}

absl::Status CheckSame(const std::string& part, const Json& state,
                       const Json& ours, std::string_view advice = "") {
  for (const auto& item : ours.items()) {
    const Json& saved = Member(Member(state, part), item.key());
    if (saved == item.value()) continue;
    return InvalidArgument(
        "it is from another ", item.key() == "seed" ? "seed" : part, ": its ",
        part, "'s ", item.key(), " is ", Show(saved), ", and this loader's is ",
        Show(item.value()), advice.empty() ? "" : ". ", advice);
  }
  return absl::OkStatus();
}

absl::StatusOr<int64_t> Count(const Json& state, const std::string& key,
                              int64_t most) {
  const Json& value = Member(state, key);
  if (value.is_number_unsigned() &&
      value.get<uint64_t>() <= static_cast<uint64_t>(most))
    return value.get<int64_t>();
  return InvalidArgument("its ", key, " is ", Show(value),
                         ", not an integer in [0, ", most, "]");
}

}  // namespace

std::string EncodeState(const LoaderPlan& plan, uint64_t fingerprint,
                        const Progress& progress) {
  const Cursor cursor = progress.cursor;
  Json state = {{"format", kFormat},
                {"version", kVersion},
                {"dataset", DatasetOf(plan, fingerprint)},
                {"order", OrderOf(plan)},
                {"epoch", cursor.epoch},
                {"position", cursor.position}};
  if (progress.next_epoch.value_or(cursor.epoch + 1) != cursor.epoch + 1)
    state["next_epoch"] = *progress.next_epoch;
  return state.dump();
}

absl::StatusOr<Progress> DecodeState(const LoaderPlan& plan,
                                     uint64_t fingerprint,
                                     std::string_view json) {
  constexpr size_t kLongest = 64 << 10;
  const Json state =
      json.size() > kLongest
          ? Json()
          : Json::parse(json, nullptr, /*allow_exceptions=*/false);
  if (!state.is_object() || Member(state, "format") != kFormat) {
    return InvalidArgument(Quoted(json), " is not a loader's state");
  }
  if (Member(state, "version") != kVersion) {
    return InvalidArgument("its format version is ",
                           Show(Member(state, "version")),
                           ", and this release reads version ", kVersion);
  }
  ABSL_RETURN_IF_ERROR(CheckSame("dataset", state, DatasetOf(plan, fingerprint),
                                 plan.dataset->info().state_advice));
  ABSL_RETURN_IF_ERROR(CheckSame("order", state, OrderOf(plan)));
  Progress progress;
  Cursor& cursor = progress.cursor;
  ABSL_ASSIGN_OR_RETURN(cursor.epoch, Count(state, "epoch", kMaxEpoch));
  ABSL_ASSIGN_OR_RETURN(cursor.position,
                        Count(state, "position", plan.order.length()));
  if (state.contains("next_epoch")) {
    ABSL_ASSIGN_OR_RETURN(progress.next_epoch,
                          Count(state, "next_epoch", kMaxEpoch));
  }
  return progress;
}

}  // namespace headrace::internal
