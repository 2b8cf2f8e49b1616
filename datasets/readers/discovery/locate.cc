#include "headrace/datasets/readers/discovery/locate.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <set>
#include <system_error>
#include <tuple>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "headrace/datasets/storage/path.h"
#include "headrace/datasets/storage/sniff.h"

namespace headrace {
namespace {

namespace fs = std::filesystem;

std::string_view Parent(std::string_view path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

// The files of one folder, on disk or in an archive, by their NameKey().
using Shelf = std::map<std::string, StoredFile>;

class Search {
 public:
  Search(const std::string& path, const FileQuery& query)
      : path_(path), root_(Printable(path)), query_(query) {
    for (const std::string& name : query.extras) keys_.insert(NameKey(name));
    for (const auto& layout : query.layouts) {
      for (const std::string& name : layout) keys_.insert(NameKey(name));
    }
    keys_to_read_ = keys_;
    for (const std::string& name : query.siblings) keys_.insert(NameKey(name));
  }

  absl::StatusOr<FoundFiles> Run() {
    std::error_code error;
    const fs::file_status facts = fs::status(path_, error);
    if (error.value() == ENOENT)
      return Missing("there is no such file or folder");
    if (error) return FileError(path_, "open", error.value());
    ABSL_RETURN_IF_ERROR(fs::is_directory(facts) ? InFolder() : AtFile());
    return Choose();
  }

 private:
  struct Match {
    size_t layout;
    bool unnamed;  // No folder in its path is named for a kind of dataset.
    int64_t depth;
    std::string_view folder;

    auto rank() const { return std::tuple(depth, unnamed, layout); }
  };

  absl::Status InFolder() {
    ABSL_RETURN_IF_ERROR(WalkLevels(
        path_, [&](const std::string& path) { Add(StoredFile(path)); },
        [&] { return !Matches().empty(); }));
    return InArchives(/*nesting=*/1);
  }

  absl::Status AtFile() {
    const StoredFile file(path_);
    ABSL_ASSIGN_OR_RETURN(const std::string head, file.Head());
    const Content content = Sniff(head).content;
    if (content == Content::kTar || content == Content::kZip) {
      ABSL_RETURN_IF_ERROR(AddMembers(file));
      return InArchives(/*nesting=*/0);
    }
    const std::string key = NameKey(file.base_name());
    if (!keys_.contains(key)) {
      if (content == Content::kIdx || content == Content::kPickle ||
          content == Content::kBinary)
        return Missing("no file of the dataset has this name");
      return WrongContent(
          file.name(),
          absl::StrCat("a folder, an archive or a file of ", query_.kind),
          head);
    }
    const fs::path folder =
        fs::path(path_).has_parent_path() ? fs::path(path_).parent_path() : ".";
    root_ = Printable(folder.string());
    Shelf& shelf = shelves_[root_];
    ABSL_RETURN_IF_ERROR(WalkLevels(
        folder, [&](const std::string& path) { Put(shelf, StoredFile(path)); },
        [] { return true; }));
    shelf.insert_or_assign(key, file);
    return absl::OkStatus();
  }

  // Unpacking is slow, so this stops at the first archive with a match.
  absl::Status InArchives(int nesting) {
    const std::vector<StoredFile> archives = std::exchange(archives_, {});
    for (const StoredFile& archive : archives) {
      if (!Matches().empty()) break;
      const std::string_view kind = KindOf(archive.name());
      const bool worth_trying =
          archives.size() == 1 ||
          absl::EndsWithIgnoreCase(archive.name(), ".zip");
      if (kind != query_.kind && (!kind.empty() || !worth_trying)) continue;
      if (const absl::Status status = AddMembers(archive); !status.ok()) {
        if (archive_failure_.ok()) archive_failure_ = status;
      } else if (nesting > 0) {
        ABSL_RETURN_IF_ERROR(InArchives(nesting - 1));
      }
      archives_.clear();
    }
    return absl::OkStatus();
  }

  absl::Status AddMembers(const StoredFile& archive) {
    const auto wanted = [&](std::string_view name) {
      name.remove_prefix(name.rfind('/') + 1);
      return keys_to_read_.contains(NameKey(name)) || HasArchiveName(name);
    };
    ABSL_ASSIGN_OR_RETURN(std::vector<StoredFile> members,
                          archive.Members(wanted));
    for (StoredFile& member : members) Add(std::move(member));
    return absl::OkStatus();
  }

  void Add(StoredFile file) {
    const std::string key = NameKey(file.base_name());
    if (!keys_.contains(key)) {
      if (HasArchiveName(file.base_name()))
        archives_.push_back(std::move(file));
      return;
    }
    // Some unpackers put each file in a folder named after the file.
    std::string_view folder = Parent(file.name());
    if (folder.size() > root_.size() &&
        NameKey(folder.substr(folder.rfind('/') + 1)) == key)
      folder = Parent(folder);
    Shelf& shelf = shelves_[std::string(folder)];
    Put(shelf, std::move(file));
  }

  // Of two names with the same key the shorter wins, which is the unpacked
  // file's.
  static void Put(Shelf& shelf, StoredFile file) {
    const auto [place, added] =
        shelf.try_emplace(NameKey(file.base_name()), file);
    if (!added && file.name().size() < place->second.name().size())
      place->second = std::move(file);
  }

  // The kind of dataset that `path` is named for. The innermost such name below
  // the root wins.
  std::string_view KindOf(std::string_view path) const {
    std::string_view kind;
    for (const std::string_view name : absl::StrSplit(
             absl::StripPrefix(path, absl::StripSuffix(root_, "/")), '/')) {
      if (const std::string_view named = KindNamedBy(name); !named.empty())
        kind = named;
    }
    return kind;
  }

  static std::vector<std::string> Lacking(const Shelf& shelf,
                                          std::vector<std::string> layout) {
    std::erase_if(layout, [&](const std::string& name) {
      return shelf.contains(NameKey(name));
    });
    return layout;
  }

  // Best first.
  std::vector<Match> Matches() const {
    std::vector<Match> matches;
    for (const auto& [folder, shelf] : shelves_) {
      const std::string_view kind = KindOf(folder);
      if (!kind.empty() && kind != query_.kind) continue;
      for (size_t i = 0; i < query_.layouts.size(); ++i) {
        if (Lacking(shelf, query_.layouts[i]).empty())
          matches.push_back(
              {i, kind.empty(), std::ranges::count(folder, '/'), folder});
      }
    }
    std::ranges::stable_sort(matches, {}, &Match::rank);
    return matches;
  }

  absl::StatusOr<FoundFiles> Choose() const {
    const std::vector<Match> matches = Matches();
    if (matches.empty()) return Explain();
    if (matches.size() > 1 && matches[0].rank() == matches[1].rank()) {
      return InvalidArgument(root_, ": both ", matches[0].folder, " and ",
                             matches[1].folder, " hold the files of ",
                             query_.kind, "; give one of them");
    }
    FoundFiles found{.by_key = shelves_.at(std::string(matches[0].folder))};
    for (const std::string& name : query_.layouts[matches[0].layout])
      found.needed.push_back(found.by_key.at(NameKey(name)));
    return found;
  }

  absl::Status Explain() const {
    for (const auto& [folder, shelf] : shelves_) {
      for (const auto& layout : query_.layouts) {
        const std::vector<std::string> lacking = Lacking(shelf, layout);
        if (lacking.empty())
          return Missing(absl::StrCat(
              folder, " has such files, but is named for ", KindOf(folder)));
        if (lacking.size() < layout.size() && archive_failure_.ok())
          return Missing(
              absl::StrCat(folder, " lacks ", absl::StrJoin(lacking, ", ")));
      }
    }
    ABSL_RETURN_IF_ERROR(archive_failure_);
    for (const auto& [folder, shelf] : shelves_) {
      for (const std::string& name : query_.siblings) {
        if (const auto file = shelf.find(NameKey(name)); file != shelf.end())
          return Missing(
              absl::StrCat("its files are not there, but ", file->second.name(),
                           " is, of another split; mode chooses the split"));
      }
    }
    return Missing("its files are not there");
  }

  absl::Status Missing(std::string_view cause) const {
    std::vector<std::string> tried;
    for (const auto& layout : query_.layouts) {
      tried.push_back(absl::StrJoin(layout, ", "));
      if (absl::StrContains(tried.back(), "-idx"))
        tried.push_back(absl::StrReplaceAll(tried.back(), {{"-idx", ".idx"}}));
    }
    return absl::NotFoundError(
        absl::StrCat(Printable(path_), ": cannot read ", query_.kind, ": ",
                     cause, ". Tried ", absl::StrJoin(tried, "; or "),
                     "; each also with .gz, in subfolders and in archives"));
  }

  const std::string path_;
  std::string root_;
  const FileQuery& query_;
  std::set<std::string> keys_, keys_to_read_;
  std::map<std::string, Shelf> shelves_;
  std::vector<StoredFile> archives_;
  absl::Status archive_failure_;
};

}  // namespace

std::string NameKey(std::string_view name) {
  std::string key = absl::AsciiStrToLower(name);
  if (const size_t open = key.rfind('('); open != std::string::npos &&
                                          open + 2 < key.size() &&
                                          key[open + 2] == ')') {
    const size_t start = open - (open > 0 && key[open - 1] == ' ');
    key.erase(start, open + 3 - start);
  }
  std::ranges::replace_if(
      key, [](char c) { return c == '.' || c == '_'; }, '-');
  std::string_view stem = key;
  const auto strips = [&](std::string_view suffix) {
    return absl::ConsumeSuffix(&stem, suffix);
  };
  while (std::ranges::any_of(std::array{"-gz", "-gzip", "-zip", "-xz", "-bz2",
                                        "-zst", "-lz4", "-7z", "-z"},
                             strips)) {
  }
  return std::string(stem);
}

std::string_view KindNamedBy(std::string_view name) {
  // The first that fits wins.
  constexpr std::pair<std::string_view, std::string_view> kWords[] = {
      {"fashion", "fashion_mnist"},  {"-fmnist", "fashion_mnist"},
      {"-kmnist", "kmnist"},         {"kuzushiji", "kmnist"},
      {"-emnist", "emnist"},         {"mnist", "mnist"},
      {"cifar100", "cifar100"},      {"cifar-100", "cifar100"},
      {"cifar10", "cifar10"},        {"cifar-10", "cifar10"},
      {"uci-housing", "uci_housing"}};
  const std::string key = "-" + NameKey(name);
  for (const auto& [word, kind] : kWords) {
    if (absl::StrContains(key, word)) return kind;
  }
  return {};
}

bool HasArchiveName(std::string_view name) {
  const std::string key = NameKey(name);
  return key.ends_with("-tar") || key.ends_with("-tgz") ||
         absl::EndsWithIgnoreCase(name, ".zip");
}

absl::Status WalkLevels(const std::string& folder,
                        absl::FunctionRef<void(const std::string&)> visit,
                        absl::FunctionRef<bool()> done) {
  std::vector<std::string> level = {folder};
  int64_t seen = 0;
  for (int depth = 0; depth <= kMaxSearchDepth; ++depth) {
    std::vector<std::string> files, below;
    for (const std::string& parent : level) {
      std::error_code error, ignored;
      for (fs::directory_iterator entry(parent, error), end; entry != end;
           entry.increment(error)) {
        if (depth > 0 && ++seen > kMaxSearchedEntries) break;
        const std::string name = entry->path().filename();
        if (IsLitter(name)) continue;
        (entry->is_directory(ignored) ? below : files).push_back(entry->path());
      }
      if (error && depth == 0) return FileError(parent, "list", error.value());
    }
    std::ranges::sort(files);
    std::ranges::sort(below);
    for (const std::string& file : files) visit(file);
    if (done() || seen > kMaxSearchedEntries) break;
    level = std::move(below);
  }
  return absl::OkStatus();
}

absl::StatusOr<FoundFiles> FindFiles(const std::string& path,
                                     const FileQuery& query) {
  return Search(ExpandHome(path), query).Run();
}

}  // namespace headrace
