#ifndef HEADRACE_DATASETS_BATCH_SAMPLE_PLAN_H_
#define HEADRACE_DATASETS_BATCH_SAMPLE_PLAN_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "headrace/datasets/transforms/transform.h"

namespace headrace::internal {

// What becomes of each of a dataset's samples: the views that are made of it,
// and the fields that come out. Immutable.
class SamplePlan {
 public:
  struct View {
    std::string name;  // Empty for a sole transform.
    Transform transform;

    // Each view draws under a seed of its own, whichever others there are.
    uint64_t SeedFor(uint64_t seed) const;
  };

  struct Output {
    FieldInfo info;    // Named as it comes out.
    size_t view = 0;   // Whose canvas holds it,
    size_t field = 0;  // as which of the dataset's fields.
  };

  // With one view that has no name, each field keeps its name, and a pair's
  // data is "data". Otherwise each view gives its first image under its own
  // name, and the other fields that steps change as VIEW.FIELD; the rest
  // follow, once. A pair's label is no output.
  static absl::StatusOr<SamplePlan> Create(const DatasetInfo& info,
                                           std::vector<View> views);
  static absl::StatusOr<std::vector<View>> ParseViews(const NamedTexts& texts);

  const std::vector<View>& views() const { return views_; }
  const std::vector<Output>& outputs() const { return outputs_; }

  // The first output that is an image, or a pair's data. Null if there is none.
  const Output* first_image() const {
    return first_image_ < outputs_.size() ? &outputs_[first_image_] : nullptr;
  }

 private:
  SamplePlan() = default;

  std::vector<View> views_;
  std::vector<Output> outputs_;
  size_t first_image_ = 0;
};

// A pair's data and label, described as fields.
FieldInfo DataField(const DatasetInfo& info);
FieldInfo LabelField(const DatasetInfo& info);

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_BATCH_SAMPLE_PLAN_H_
