// write_pages FOLDER: writes the operator pages there, and removes generated
// files that no operator needs any more.

#include <cstdio>
#include <filesystem>
#include <string>
#include <system_error>

#include "headrace/datasets/storage/file.h"
#include "headrace/datasets/storage/output_file.h"
#include "headrace/datasets/transforms/transform.h"
#include "headrace/devtools/pages/pages.h"
#include "headrace/kernels/registry/registry.h"

namespace headrace::figures {
namespace {

absl::Status WritePages(const std::filesystem::path& folder) {
  ABSL_ASSIGN_OR_RETURN(const auto files,
                        GeneratePages(Operators().All(), Steps().All()));
  ABSL_RETURN_IF_ERROR(MakeFolder(folder));
  for (const auto& [name, text] : files)
    ABSL_RETURN_IF_ERROR(WriteFile(folder / name, text));
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (files.contains(entry.path().filename()) || !entry.is_regular_file())
      continue;
    ABSL_ASSIGN_OR_RETURN(const auto bytes, ReadFile(entry.path()));
    if (AsText(bytes).starts_with(kGeneratedMark) &&
        !std::filesystem::remove(entry, error))
      break;
  }
  return absl::ErrnoToStatus(error.value(), folder.string());
}

}  // namespace
}  // namespace headrace::figures

int main(int argc, char** argv) {
  const absl::Status status =
      argc == 2 ? headrace::figures::WritePages(argv[1])
                : absl::InvalidArgumentError("usage: write_pages FOLDER");
  if (!status.ok())
    std::fprintf(stderr, "%s\n", std::string(status.message()).c_str());
  return status.ok() ? 0 : 1;
}
