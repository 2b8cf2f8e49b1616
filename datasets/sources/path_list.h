#ifndef HEADRACE_DATASETS_SOURCES_PATH_LIST_H_
#define HEADRACE_DATASETS_SOURCES_PATH_LIST_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "headrace/core/digest.h"
#include "headrace/datasets/sources/file_list.h"
#include "headrace/datasets/sources/photo_options.h"
#include "headrace/datasets/storage/byte_cache.h"
#include "headrace/datasets/storage/name_list.h"
#include "headrace/datasets/storage/storage.h"
#include "headrace/datasets/storage/url.h"

namespace headrace::internal {

// Files on disk or at URLs. It keeps their names relative to the deepest folder
// that holds them all, so that those stay the same when that folder moves.
class PathList final : public FileList {
 public:
  static absl::StatusOr<PathList> Open(const std::vector<std::string>& paths,
                                       const PhotoOptions& options);

  int64_t size() const override { return names_.size(); }
  absl::StatusOr<Tensor> Fetch(int64_t index) const override;
  std::string Origin(int64_t index) const override {
    return Redacted(Whole(index));
  }
  bool is_remote() const override { return is_remote_; }
  uint64_t Fingerprint() const override { return digest_.value(); }

  // It covers the names as well as the root, because many lists may share a
  // root, as the splits of one dataset do.
  uint64_t Place() const override;

  const Digest& names_digest() const { return digest_; }

 private:
  std::string Whole(int64_t index) const {
    return absl::StrCat(root_, names_[index]);
  }

  std::shared_ptr<const Storage> storage_;
  ByteCache cache_;
  ImageOptions image_options_;
  // For each file, the seal of the cache's entry once the server has vouched
  // for it. It is null without a cache.
  std::shared_ptr<std::atomic<uint64_t>[]> current_;
  bool is_remote_ = false;
  std::string root_;
  NameList names_;
  Digest digest_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_SOURCES_PATH_LIST_H_
