#include "headrace/datasets/readers/discovery/recognize.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/readers/discovery/locate.h"
#include "headrace/datasets/storage/sniff.h"

namespace headrace {
namespace {

namespace fs = std::filesystem;
using std::string_view_literals::operator""sv;

// The datasets of the MNIST family share their file names, but their first
// labels tell them apart.
constexpr std::pair<std::string_view, std::string_view> kFirstLabels[] = {
    {"\5\0\4\1\11\2\1\3"sv, "mnist"},
    {"\7\2\1\0\4\1\4\11"sv, "mnist"},
    {"\11\0\0\3\0\2\7\2"sv, "fashion_mnist"},
    {"\11\2\1\1\6\1\4\6"sv, "fashion_mnist"}};

std::string_view InnermostMnistKind(std::string_view path) {
  std::string_view innermost;
  for (const std::string_view name : absl::StrSplit(path, '/')) {
    if (const std::string_view kind = KindNamedBy(name);
        kind.ends_with("mnist") && kind != "emnist")
      innermost = kind;
  }
  return innermost;
}

// For a tar, only the members near its start: listing all would mean inflating
// the whole archive.
absl::StatusOr<std::vector<std::string>> MemberNames(const StoredFile& archive,
                                                     Content content) {
  std::vector<std::string> names;
  if (content == Content::kZip) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<StoredFile> members,
                          archive.Members());
    for (const StoredFile& member : members) names.push_back(member.name());
    return names;
  }
  ABSL_ASSIGN_OR_RETURN(const StreamPtr stream, archive.Stream());
  ABSL_ASSIGN_OR_RETURN(const std::string start, stream->Peek(256 << 10));
  for (size_t at = 0; at < start.size(); at += kSniffBytes) {
    const std::string_view block = std::string_view(start).substr(at);
    constexpr size_t kNameBytes = 100;
    if (Sniff(block).content == Content::kTar)
      names.push_back(absl::StrCat(
          archive.name(), "/",
          block.substr(0, std::min(block.find('\0'), kNameBytes))));
  }
  return names;
}

class Survey {
 public:
  explicit Survey(const std::string& path)
      : path_(path), root_size_(Printable(path).size()) {}

  absl::StatusOr<Recognized> OfFolder() {
    ABSL_RETURN_IF_ERROR(WalkLevels(
        path_, [&](const std::string& path) { SeeFile(path); },
        [] { return false; }));
    if (kinds_.empty() && tables_.size() == 1)
      return Recognized{"csv", tables_[0]};
    if (kinds_.empty() && has_images_) kinds_.insert("folder");
    if (kinds_.empty() && !tables_.empty())
      return Ambiguous(
          {"csv:" + tables_[0],
           "csv:" + tables_[1] + (tables_.size() > 2 ? ", ..." : "")});
    if (kinds_.empty() && has_arrays_) kinds_.insert("npy");
    if (!kinds_.empty()) return Conclude();
    return absl::NotFoundError(
        absl::StrCat(Printable(path_),
                     ": it holds no files of a known dataset, and no images, "
                     "tar shards or tables"));
  }

  absl::StatusOr<Recognized> OfFile() {
    const StoredFile file(path_);
    ABSL_ASSIGN_OR_RETURN(const std::string head, file.Head());
    const Content content = Sniff(head).content;
    if (absl::EndsWithIgnoreCase(path_, ".npz"))
      return Recognized{"npz", path_};
    if (content == Content::kNpy) return Recognized{"npy", path_};
    if (content == Content::kTar || content == Content::kZip) {
      ABSL_RETURN_IF_ERROR(SeeArchive(file, content));
    } else {
      SeeName(file.name(), &file);
    }
    if (!kinds_.empty()) return Conclude();
    if (content == Content::kText || HasTableName(path_))
      return Recognized{"csv", path_};
    return WrongContent(
        file.name(),
        "a table, a tar shard, or a file or archive of a known dataset", head);
  }

 private:
  static bool HasTableName(std::string_view name) {
    const std::string key = NameKey(name);
    return key.ends_with("-csv") || key.ends_with("-tsv");
  }

  void SeeFile(const std::string& path) {
    const StoredFile file(path);
    if (SeeName(file.name(), &file)) return;
    has_arrays_ |= path.ends_with(".npy") &&
                   path.find('/', path_.size() + 1) == std::string::npos;
    if (HasImageExtension(path)) {
      has_images_ = true;
      if (path.find('/', path_.size() + 1) != std::string::npos)
        kinds_.insert("folder");
    } else if (HasTableName(path)) {
      tables_.push_back(path);
    } else if (constexpr int kMostArchives = 16;
               HasArchiveName(path) && ++archives_ <= kMostArchives) {
      // If a broken archive's name gives its kind, choose that reader, which
      // then reports the damage.
      const Content content = Sniff(file.Head().value_or("")).content;
      const bool readable =
          (content == Content::kTar || content == Content::kZip) &&
          SeeArchive(file, content).ok();
      if (const std::string_view kind = KindNamedBy(file.base_name());
          !readable && !kind.empty())
        kinds_.insert(kind);
    }
  }

  absl::Status SeeArchive(const StoredFile& archive, Content content) {
    ABSL_ASSIGN_OR_RETURN(const std::vector<std::string> names,
                          MemberNames(archive, content));
    bool known = false;
    for (const std::string& name : names) {
      const std::string_view inner =
          HasArchiveName(name) ? KindNamedBy(name.substr(name.rfind('/') + 1))
                               : "";
      if (!inner.empty()) kinds_.insert(inner);
      known |= SeeName(name, nullptr) || !inner.empty();
    }
    if (!known && content == Content::kTar) kinds_.insert("tar");
    return absl::OkStatus();
  }

  // Returns whether `path` names a file of a known dataset, and records the
  // kind if so. `file` is null if it cannot be read cheaply.
  bool SeeName(std::string_view path, const StoredFile* file) {
    const std::string key = NameKey(path.substr(path.rfind('/') + 1));
    std::string_view kind;
    if (key.ends_with("-ubyte"))
      kind = key.starts_with("emnist-") ? "emnist" : MnistKindOf(path, file);
    if (key.starts_with("data-batch-") || key.starts_with("test-batch") ||
        key.starts_with("batches-meta"))
      kind = "cifar10";
    if (key == "housing-data") kind = "uci_housing";
    if (key == "fine-label-names-txt" || key == "train-bin" ||
        key == "test-bin")
      kind = "cifar100";
    if (key == "train" || key == "test" || key == "meta") {
      if (file == nullptr ||
          Sniff(file->Head().value_or("")).content == Content::kPickle)
        kind = "cifar100";
    }
    if (!kind.empty()) kinds_.insert(kind);
    return !kind.empty();
  }

  // Which dataset of the MNIST family `path` belongs to. The default is MNIST,
  // which is safest because its class names are only numbers.
  std::string_view MnistKindOf(std::string_view path,
                               const StoredFile* file) const {
    if (const std::string_view below =
            InnermostMnistKind(path.substr(std::min(root_size_, path.size())));
        !below.empty())
      return below;
    std::error_code ignored;
    if (file != nullptr) {
      const fs::path folder =
          fs::absolute(std::string(path), ignored).parent_path();
      for (const char* name :
           {"train-labels-idx1-ubyte", "train-labels-idx1-ubyte.gz",
            "t10k-labels-idx1-ubyte", "t10k-labels-idx1-ubyte.gz"}) {
        constexpr size_t kHeaderBytes = 8;
        const std::string head =
            StoredFile((folder / name).string()).Head().value_or("");
        for (const auto& [labels, kind] : kFirstLabels) {
          if (head.size() > kHeaderBytes &&
              head.substr(kHeaderBytes).starts_with(labels))
            return kind;
        }
      }
    }
    const std::string_view above =
        InnermostMnistKind(fs::absolute(path_, ignored).string());
    return above.empty() ? "mnist" : above;
  }

  absl::StatusOr<Recognized> Conclude() const {
    if (kinds_.size() == 1)
      return Recognized{std::string(*kinds_.begin()), path_};
    std::vector<std::string> sources;
    for (const std::string_view kind : kinds_)
      sources.push_back(absl::StrCat(kind, ":", path_));
    return Ambiguous(sources);
  }

  absl::Status Ambiguous(const std::vector<std::string>& sources) const {
    return InvalidArgument(Printable(path_),
                           ": it can be read in several ways; give one of ",
                           Printable(absl::StrJoin(sources, ", ")));
  }

  const std::string path_;
  const size_t root_size_;
  std::set<std::string_view> kinds_;
  // Tables and images count only if no other kind was found.
  std::vector<std::string> tables_;
  bool has_images_ = false, has_arrays_ = false;
  int archives_ = 0;
};

}  // namespace

absl::StatusOr<Recognized> Recognize(const std::string& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return Survey(path).OfFolder();
  if (!fs::exists(path, ignored) &&
      (path.find_first_of("{*") != std::string::npos ||
       absl::StrContains(path, "::")))
    return Recognized{"tar", path};
  return Survey(path).OfFile();
}

}  // namespace headrace
