#include "headrace/datasets/loader/options.h"

#include <cstdlib>

#include "absl/strings/numbers.h"

namespace headrace {
namespace {

struct Launcher {
  const char* rank;
  const char* world_size;
};

// torchrun comes first, because it often runs under one of the others.
constexpr Launcher kLaunchers[] = {
    {"RANK", "WORLD_SIZE"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"SLURM_PROCID", "SLURM_NTASKS"},
};

absl::Status ReadVariable(const char* name, int64_t& value) {
  const char* text = std::getenv(name);
  if (text != nullptr && absl::SimpleAtoi(text, &value))
    return absl::OkStatus();
  return InvalidArgument(
      "from_environment: ", name, " is ",
      text == nullptr ? "not set" : Quoted(text) + ", not an integer");
}

absl::Status ReadLauncher(LoaderOptions& options) {
  if (options.rank != 0 || options.world_size != 1)
    return InvalidArgument(
        "give rank and world_size, or from_environment, not both");
  options.from_environment = false;
  for (const Launcher& launcher : kLaunchers) {
    if (std::getenv(launcher.rank) == nullptr) continue;
    ABSL_RETURN_IF_ERROR(ReadVariable(launcher.rank, options.rank));
    return ReadVariable(launcher.world_size, options.world_size);
  }
  // With no rank variable this is the only process. But WORLD_SIZE without RANK
  // is an error.
  return std::getenv(kLaunchers[0].world_size) == nullptr
             ? absl::OkStatus()
             : ReadVariable(kLaunchers[0].rank, options.rank);
}

}  // namespace

absl::Status LoaderOptions::Resolve() {
  if (from_environment) ABSL_RETURN_IF_ERROR(ReadLauncher(*this));
  if (!threads) threads = NumThreads();
  ABSL_RETURN_IF_ERROR(ParamList(*this).CheckRanges());
  if (rank >= world_size)
    return InvalidArgument("rank ", rank, " is outside a world_size of ",
                           world_size);
  return absl::OkStatus();
}

}  // namespace headrace
