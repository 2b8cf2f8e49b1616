#include "headrace/datasets/sources/path_list.h"

#include <algorithm>
#include <map>
#include <utility>

#include "headrace/datasets/codecs/intact/intact.h"
#include "headrace/datasets/storage/path.h"

namespace headrace::internal {

absl::StatusOr<PathList> PathList::Open(const std::vector<std::string>& paths,
                                        const PhotoOptions& options) {
  const std::string here = AbsolutePath("./");
  const auto absolute = [&here](const std::string& path) {
    std::string expanded = ExpandHome(path);
    return expanded.starts_with('/') || IsUrl(path)
               ? expanded
               : here.substr(0, here.size() - 2) + expanded;
  };
  PathList list;
  std::string& root = list.root_;
  if (!paths.empty()) root = Redacted(absolute(paths[0]));
  for (const std::string& path : paths)
    root.erase(std::ranges::mismatch(root, absolute(path)).in1, root.end());
  root.resize(root.rfind('/') + 1);
  for (const std::string& path : paths) {
    const std::string whole = absolute(path);
    list.names_.Add(whole.substr(root.size()));
    list.digest_.Add(StableName(whole).substr(root.size()));
    list.is_remote_ |= IsUrl(path);
  }
  ABSL_ASSIGN_OR_RETURN(list.storage_, Storage::For(paths, options.remote));
  if (!list.is_remote_ || options.remote.remote_cache_bytes == 0) return list;
  // Two such lists could not be told apart either, and would share a cache.
  std::map<std::string, std::string_view> by_stable_name;
  for (const std::string& path : paths) {
    if (HoldsSecret(path) &&
        by_stable_name.emplace(StableName(path), path).first->second != path) {
      return InvalidArgument("remote_cache_bytes: some URLs of ",
                             Printable(Redacted(path)),
                             " differ only in what seems to be a secret, by "
                             "which no cache may know them");
    }
  }
  ABSL_ASSIGN_OR_RETURN(
      list.cache_,
      ByteCache::Open(options.cache_folder, list.Place(), 0, list.size(),
                      options.remote.remote_cache_bytes));
  list.image_options_ = options.image;
  list.current_ = std::make_unique<std::atomic<uint64_t>[]>(paths.size());
  return list;
}

absl::StatusOr<Tensor> PathList::Fetch(int64_t index) const {
  const std::string name = Whole(index);
  const auto kept = cache_.Find(index);
  if (kept && kept->seal == current_[index]) return kept->bytes;
  ABSL_ASSIGN_OR_RETURN(
      Piece piece, storage_->ReadIfChanged(name, kept ? kept->version : ""));
  if (kept && !piece.version.empty() && piece.version == kept->version) {
    current_[index] = kept->seal;
    return kept->bytes;
  }
  if (current_ != nullptr && IsUrl(name))
    current_[index] = cache_.Store(index, piece.bytes, piece.version, [&] {
      return IsIntact(piece.bytes, image_options_);
    });
  return std::move(piece.bytes);
}

uint64_t PathList::Place() const {
  return Digest(digest_).Add(CanonicalPath(root_)).value();
}

}  // namespace headrace::internal
