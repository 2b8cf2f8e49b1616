#include "headrace/datasets/readers/photos/passed_over.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "headrace/core/warning.h"
#include "headrace/datasets/storage/path.h"

namespace headrace::internal {
namespace {

constexpr size_t kMostNames = 10, kMostExtensions = 20;

std::string ExtensionOf(std::string_view path) {
  return absl::AsciiStrToLower(path.substr(StemOf(path).size()));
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
  const std::string extension = ExtensionOf(path);
  // Names such as "1.2.840.7" would each make a group.
  const bool has_group =
      !extension.empty() && (by_extension_.size() < kMostExtensions ||
                             by_extension_.contains(extension));
  Group& group = by_extension_[has_group ? extension : ""];
  // Each image may have a note beside it, so only the first few of an ending
  // are opened. Which those are must not depend on the file system.
  const bool is_early =
      group.first.size() < kMostNames || path < group.first.back();
  if (!lister_.extensions() && (!has_group || is_early) &&
      lister_.HoldsImage(root_ + path)) {
    misnamed_.Add(path);
    misnamed_extensions_.insert(extension);
  }
  group.Add(std::move(path));
}

absl::Status PassedOver::Check(const NameList& samples) const {
  if (misnamed_.count == 0) return absl::OkStatus();
  std::set<std::string> taken;
  for (int64_t i = 0; i < samples.size(); ++i)
    taken.insert(ExtensionOf(samples[i]));
  const auto option = [](const std::set<std::string>& endings) {
    return Printable(
        absl::StrCat("extensions=['", absl::StrJoin(endings, "', '"), "']"));
  };
  const std::string without =
      taken.empty() ? ""
                    : absl::StrCat(", and ", option(taken), " leaves them out");
  taken.insert(misnamed_extensions_.begin(), misnamed_extensions_.end());
  // The empty ending takes every file.
  if (taken.contains("") || taken.size() > 2 * kMostExtensions) taken = {""};
  return DataLoss(
      Printable(root_), ": some files hold images, but are not named so: ",
      Printable(absl::StrJoin(misnamed_.first, ", ")), ". ", option(taken),
      taken.contains("") ? " takes every file" : " takes them", without);
}

void PassedOver::Report(DatasetInfo& info) const {
  std::vector<std::string> all;
  if (loose_.count > 0) {
    all.push_back(loose_.Names());
    info.details.emplace_back("images left out for having no class",
                              absl::StrCat(loose_.count));
    Warn(absl::StrCat(
        Printable(CanonicalPath(root_)),
        ": passed over images that are in no class's folder: ", loose_.Names(),
        ". Move them into one, or list them in ImageFiles"));
  }
  for (const auto& [extension, group] : by_extension_)
    all.push_back(group.Names());
  if (!all.empty())
    info.details.emplace_back("passed over", absl::StrJoin(all, "; "));
}

}  // namespace headrace::internal
