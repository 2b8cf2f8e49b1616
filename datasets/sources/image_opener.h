#ifndef HEADRACE_DATASETS_SOURCES_IMAGE_OPENER_H_
#define HEADRACE_DATASETS_SOURCES_IMAGE_OPENER_H_

#include <cstdint>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "headrace/core/digest.h"
#include "headrace/datasets/codecs/image/fast_jpeg/entry_points.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/sources/photo_options.h"
#include "headrace/datasets/storage/slot_file.h"

namespace headrace::internal {

using FetchFile = absl::FunctionRef<absl::StatusOr<Tensor>(int64_t)>;
using NameFile = absl::FunctionRef<std::string(int64_t)>;

// What each of a dataset's `count` image files decodes to. Unless the options'
// color settles that, it reads the header of the first good one.
absl::StatusOr<FieldInfo> FieldOfImages(const ImageOptions& options,
                                        int64_t count, FetchFile fetch,
                                        NameFile name);

// Turns the bytes of a dataset's image files into samples, through its cache of
// pixels if the options ask for one.
class ImageOpener {
 public:
  // Digests of where the files are, which name the cache's file: as
  // SourceDigests, but open to more data.
  struct Location {
    Digest canonical, as_spelt;
  };

  // `fingerprint` is a digest of which `count` files they are.
  static absl::StatusOr<ImageOpener> Create(
      const PhotoOptions& options, int64_t count, FetchFile fetch,
      const Location& location, uint64_t fingerprint,
      NameFile name = [](int64_t i) { return absl::StrCat("sample ", i); });

  // What every sample is.
  const FieldInfo& field() const { return field_; }

  // `file` must outlive the sample. Errors, now and later, start with `name`.
  absl::Status Open(int64_t index, const Tensor& file, const std::string& name,
                    SampleSlot& slot) const;

 private:
  ImageOptions options_;
  FieldInfo field_;
  std::unique_ptr<SlotFile> cache_;
  std::unique_ptr<EntryPointStore> entry_points_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_SOURCES_IMAGE_OPENER_H_
