#include "headrace/datasets/readers/photos/passed_over.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "headrace/core/warning.h"
#include "headrace/datasets/codecs/sniff.h"
#include "headrace/datasets/storage/file.h"

namespace headrace::internal {
namespace {

constexpr size_t kMostNames = 10, kMostExtensions = 20;

// Notes and annotations often lie beside the images.
bool HoldsText(const std::string& path) {
  const absl::StatusOr<InputFile> file = InputFile::Open(path);
  if (!file.ok()) return false;
  const Content content = Sniff(file->Head(kSniffBytes).value_or("")).content;
  return content == Content::kText || content == Content::kWebPage ||
         content == Content::kEmpty;
}

}  // namespace

void PassedOver::Group::Add(std::string path) {
  ++count;
  first.insert(std::ranges::upper_bound(first, path), std::move(path));
  if (first.size() > kMostNames) first.pop_back();
}

std::string PassedOver::Group::Names() const {
  const int64_t more = count - std::ssize(first);
  return Printable(absl::StrJoin(first, ", ")) +
         (more > 0 ? absl::StrCat(" and ", more, " more") : "");
}

void PassedOver::AddLoose(std::string path) { loose_.Add(std::move(path)); }

void PassedOver::AddOther(std::string path) {
  std::string extension =
      absl::AsciiStrToLower(std::filesystem::path(path).extension().string());
  // Names such as "1.2.840.7" would each make a group.
  if (by_extension_.size() >= kMostExtensions &&
      !by_extension_.contains(extension))
    extension.clear();
  by_extension_[extension].Add(std::move(path));
}

void PassedOver::Report(const std::string& root, bool chosen_extensions,
                        DatasetInfo& info) const {
  std::vector<std::string> all, suspect;
  if (loose_.count > 0) {
    all.push_back(loose_.Names());
    info.details.emplace_back("images left out for having no class",
                              absl::StrCat(loose_.count));
    Warn(absl::StrCat(
        Printable(root), ": passed over images that are in no class's folder: ",
        loose_.Names(), ". Move them into one, or list them in ImageFiles"));
  }
  for (const auto& [extension, group] : by_extension_) {
    all.push_back(group.Names());
    if (!chosen_extensions && !HoldsText(root + group.first[0]))
      suspect.push_back(all.back());
  }
  if (!suspect.empty()) {
    Warn(absl::StrCat(Printable(root),
                      ": passed over files that are not named as images: ",
                      absl::StrJoin(suspect, "; "),
                      ". Set extensions to all the endings to take, such as "
                      "['.jpg', '.jfif']"));
  }
  if (!all.empty())
    info.details.emplace_back("passed over", absl::StrJoin(all, "; "));
}

}  // namespace headrace::internal
