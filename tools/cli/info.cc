#include "headrace/core/threads.h"
#include "headrace/core/version.h"
#include "headrace/datasets/storage/cache_folder.h"
#include "headrace/kernels/simd/target.h"
#include "headrace/tools/cli/commands.h"

namespace headrace::cli {
namespace {

absl::Status Run(const NoFlags&, Invocation& call) {
  const absl::StatusOr<std::string> cache = CacheFolder();
  call.report = {
      {"version", kVersion},
      {"simd_target", ActiveSimdTarget()},
      {"simd_available", ListOf(AvailableSimdTargets())},
      {"simd_compiled", ListOf(CompiledSimdTargets())},
      {"threads", NumThreads()},
      {"cache", cache.ok() ? Value(*cache) : Value()},
  };
  return absl::OkStatus();
}

}  // namespace

Command InfoCommand() {
  return MakeCommand<NoFlags, Run>(
      {"info", "",
       "Shows the version, SIMD targets, threads and cache folder."});
}

}  // namespace headrace::cli
