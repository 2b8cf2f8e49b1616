#include "headrace/kernels/simd/target.h"

#include <atomic>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "headrace/core/fork.h"
#include "hwy/targets.h"

namespace headrace {
namespace {

// Highway gives each target one bit, and a better target a lower one.
int64_t Best(int64_t targets) { return targets & -targets; }

std::string Name(int64_t target) {
  return absl::AsciiStrToLower(hwy::TargetName(target));
}

std::vector<std::string> Names(int64_t targets) {
  std::vector<std::string> names;
  for (; targets != 0; targets &= targets - 1)
    names.push_back(Name(Best(targets)));
  return names;
}

// Saved before any target is forced, since forcing hides the CPU's real
// targets.
int64_t Supported() {
  return internal::MakeOnce([] { return hwy::SupportedTargets(); });
}

std::atomic<int64_t> forced = 0;

absl::Status Force(std::string_view name) {
  int64_t left = Supported() & HWY_TARGETS;
  while (left != 0 && Name(Best(left)) != absl::AsciiStrToLower(name))
    left &= left - 1;
  if (left == 0 && !name.empty()) {
    return InvalidArgument("SIMD target ", Quoted(name),
                           " is not available; this CPU has ",
                           absl::StrJoin(AvailableSimdTargets(), ", "));
  }
  forced = Best(left);
  // Unlike DisableTargets, this stays in effect after a later call of
  // hwy::SupportedTargets().
  hwy::SetSupportedTargetsForTest(left);
  return absl::OkStatus();
}

}  // namespace

std::vector<std::string> CompiledSimdTargets() { return Names(HWY_TARGETS); }

std::vector<std::string> AvailableSimdTargets() {
  return Names(Supported() & HWY_TARGETS);
}

std::string ActiveSimdTarget() {
  InitSimd().IgnoreError();
  return Name(forced != 0 ? forced.load() : Best(Supported() & HWY_TARGETS));
}

absl::Status SetSimdTarget(std::string_view name) {
  InitSimd().IgnoreError();
  return Force(name);
}

const absl::Status& InitSimd() {
  return internal::MakeOnce([] {
    const char* name = std::getenv("HEADRACE_SIMD");
    return name == nullptr || *name == '\0'
               ? absl::OkStatus()
               : WithContext(Force(name), "HEADRACE_SIMD");
  });
}

}  // namespace headrace
