#include "headrace/tools/cli/picture_name.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"

namespace headrace::cli {

absl::Status CheckPictureName(std::string_view flag, const std::string& path,
                              std::string_view suffix) {
  constexpr std::string_view kSuffixes[] = {".bmp",  ".gif", ".jpeg", ".jpg",
                                            ".pdf",  ".png", ".svg",  ".tif",
                                            ".tiff", ".webp"};
  const std::string given =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  if (given == suffix || std::ranges::count(kSuffixes, given) == 0)
    return absl::OkStatus();
  return InvalidArgument(flag, " writes a ", suffix,
                         " file, so it cannot end in ", Quoted(given));
}

}  // namespace headrace::cli
