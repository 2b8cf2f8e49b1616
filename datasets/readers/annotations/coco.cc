#include "headrace/datasets/readers/annotations/coco.h"

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

#include <deque>
#include <map>
#include <optional>
#include "absl/strings/str_replace.h"
#include "headrace/datasets/codecs/archive/stored_file.h"
#include "headrace/datasets/codecs/coco/coco_file.h"
#include "headrace/datasets/readers/annotations/coco_sources.h"
#include "headrace/datasets/readers/photos/folder_walk.h"
#include "headrace/datasets/storage/path.h"

namespace headrace {
namespace {

using coco::CocoFile;

// Annotations, grouped by sample and otherwise in the file's order.
struct Grouping {
  std::vector<int64_t> order;
  std::shared_ptr<const std::vector<int64_t>> offsets;
};

template <class Annotations>
absl::StatusOr<Grouping> GroupByImage(
    const Annotations& annotations,
    const std::vector<CocoFile::Image>& images) {
  std::vector<int64_t> samples, offsets(images.size() + 1);
  samples.reserve(annotations.size());
  for (const auto& annotation : annotations) {
    const auto image = std::ranges::lower_bound(images, annotation.image_id, {},
                                                &CocoFile::Image::id);
    if (image == images.end() || image->id != annotation.image_id)
      return DataLoss("an annotation has the image_id ", annotation.image_id,
                      ", which no image has");
    ++offsets[samples.emplace_back(image - images.begin()) + 1];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<int64_t> order(samples.size()), next = offsets;
  for (size_t i = 0; i < samples.size(); ++i)
    order[next[samples[i]]++] = static_cast<int64_t>(i);
  return Grouping{std::move(order),
                  std::make_shared<std::vector<int64_t>>(std::move(offsets))};
}

absl::Status SortImages(std::vector<CocoFile::Image>& images,
                        int64_t max_pixels) {
  if (images.empty()) return DataLoss("it lists no images");
  std::ranges::sort(images, {}, &CocoFile::Image::id);
  const auto twin =
      std::ranges::adjacent_find(images, {}, &CocoFile::Image::id);
  if (twin != images.end())
    return DataLoss("two images have the id ", twin->id);
  for (const CocoFile::Image& image : images) {
    if (image.height < 0 || image.width < 0 ||
        image.height > max_pixels / std::max<int64_t>(image.width, 1)) {
      return DataLoss("image ", image.id, " claims ", image.width, " x ",
                      image.height, " pixels, outside max_pixels=", max_pixels);
    }
  }
  return absl::OkStatus();
}

// Indexed by id. Ids that are too large for that give none.
std::vector<std::string> ClassesOf(const CocoFile& file) {
  constexpr int64_t kLargestId = 1 << 20;
  if (file.categories.empty() || file.categories.begin()->first < 0 ||
      file.categories.rbegin()->first > kLargestId)
    return {};
  std::vector<std::string> classes(file.categories.rbegin()->first + 1);
  for (const auto& [id, name] : file.categories) classes[id] = name;
  return classes;
}

absl::StatusOr<std::vector<std::array<int64_t, 2>>> SidesOf(
    const std::vector<std::string>& names) {
  std::map<std::string, int64_t> positions;
  for (int64_t i = 0; i < std::ssize(names); ++i)
    positions.emplace(names[i], i);
  std::vector<std::array<int64_t, 2>> pairs;
  for (const auto& [name, position] : positions) {
    const auto other = positions.find(
        absl::StrReplaceAll(name, {{"left", "right"}, {"Left", "Right"}}));
    if (other != positions.end() && other->first != name)
      pairs.push_back({position, other->second});
  }
  if (pairs.empty())
    return InvalidArgument("swap_sides: no keypoints are named left and right");
  return pairs;
}

// Makes the fields of the objects.
class ObjectFields {
 public:
  ObjectFields(Grouping grouping, std::vector<NamedSource>& fields)
      : grouping_(std::move(grouping)), fields_(fields) {}

  // `write(object, out)` fills an entry of `shape`, which starts as zeros.
  template <class T, class Write>
  absl::Status Add(std::string name, FieldInfo like, Shape shape,
                   const Write& write) {
    const int64_t each = ElementCount(shape);
    shape.insert(shape.begin(), std::ssize(grouping_.order));
    ABSL_ASSIGN_OR_RETURN(Tensor all, Tensor::Allocate(kDTypeOf<T>, shape));
    T* out = all.mutable_values<T>().data();
    std::fill_n(out, all.size(), T{});
    for (const int64_t object : grouping_.order)
      write(object, std::exchange(out, out + each));
    ABSL_ASSIGN_OR_RETURN(
        FieldSourcePtr source,
        ArraySource(ArrayRows(std::move(all), grouping_.offsets),
                    std::move(like)));
    fields_.push_back({std::move(name), std::move(source)});
    return absl::OkStatus();
  }

  absl::Status AddBoxes(const std::deque<CocoFile::Object>& objects) {
    const FieldInfo value = {.role = Role::kPerObject};
    ABSL_RETURN_IF_ERROR(Add<float>(
        "boxes", {.role = Role::kBoxes}, {4}, [&](int64_t i, float* out) {
          const auto [x, y, width, height] = objects[i].box;
          std::ranges::copy(std::array{x, y, x + width, y + height}, out);
        }));
    ABSL_RETURN_IF_ERROR(Add<int64_t>(
        "labels", value, {},
        [&](int64_t i, int64_t* out) { *out = objects[i].category; }));
    ABSL_RETURN_IF_ERROR(
        Add<float>("area", value, {},
                   [&](int64_t i, float* out) { *out = objects[i].area; }));
    return Add<int64_t>("iscrowd", value, {}, [&](int64_t i, int64_t* out) {
      *out = objects[i].is_crowd ? 1 : 0;
    });
  }

  absl::Status AddMasks(
      std::deque<coco::Outline> outlines,
      const std::shared_ptr<const internal::CocoImages>& images,
      int64_t max_pixels) {
    std::vector<coco::Outline> grouped;
    grouped.reserve(outlines.size());
    for (const int64_t i : grouping_.order)
      grouped.push_back(std::move(outlines[i]));
    ABSL_ASSIGN_OR_RETURN(
        FieldSourcePtr source,
        internal::OutlineSource(std::move(grouped), grouping_.offsets, images,
                                max_pixels));
    fields_.push_back({"masks", std::move(source)});
    return absl::OkStatus();
  }

  // An object with fewer points than others has the rest unlabelled.
  absl::Status AddKeypoints(const CocoFile& file, const std::string& name,
                            bool swap_sides) {
    int64_t points = std::ssize(file.keypoint_names);
    for (const std::vector<float>& given : file.keypoints)
      points = std::max(points, std::ssize(given) / 3);
    constexpr int64_t kMostPoints = int64_t{1} << 28;
    if (points == 0) return DataLoss(name, ": it has no keypoints");
    if (std::ssize(file.objects) > kMostPoints / points)
      return DataLoss(name, ": ", file.objects.size(), " objects of ", points,
                      " keypoints each are over the limit of ", kMostPoints);
    FieldInfo like = {.role = Role::kKeypoints};
    if (swap_sides) {
      ABSL_ASSIGN_OR_RETURN(like.flip_pairs, SidesOf(file.keypoint_names));
    }
    ABSL_RETURN_IF_ERROR(
        Add<float>("keypoints", like, {points, 2}, [&](int64_t i, float* out) {
          for (size_t at = 0; at < file.keypoints[i].size(); at += 3)
            out = std::copy_n(&file.keypoints[i][at], 2, out);
        }));
    like.role = Role::kPerObject;
    return Add<uint8_t>(
        "visibility", like, {points}, [&](int64_t i, uint8_t* out) {
          for (size_t at = 2; at < file.keypoints[i].size(); at += 3)
            *out++ = static_cast<uint8_t>(
                std::clamp(file.keypoints[i][at], 0.0f, 255.0f));
        });
  }

 private:
  const Grouping grouping_;
  std::vector<NamedSource>& fields_;
};

absl::StatusOr<FieldSourcePtr> CaptionsOf(CocoFile& file,
                                          const Grouping& grouping) {
  std::vector<std::string> texts;
  for (const int64_t i : grouping.order)
    texts.push_back(std::move(file.captions[i].text));
  return TextSource(std::move(texts), *grouping.offsets);
}

}  // namespace

absl::StatusOr<DatasetPtr> OpenCoco(const std::string& image_folder,
                                    const CocoOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  if (options.swap_sides && !options.keypoints)
    return InvalidArgument("swap_sides needs keypoints=True");
  const std::string root = internal::AsFolder(image_folder);
  ABSL_RETURN_IF_ERROR(internal::RequireFolder(root));
  ABSL_ASSIGN_OR_RETURN(
      const StreamPtr json,
      StoredFile(ExpandHome(options.annotation_file)).Stream());
  ABSL_ASSIGN_OR_RETURN(
      CocoFile file,
      coco::ReadCocoFile(*json, {options.masks, options.keypoints}));
  const std::string& name = json->name();
  const int64_t max_pixels = options.photos.image.max_pixels;
  ABSL_RETURN_IF_ERROR(WithContext(SortImages(file.images, max_pixels), name));

  const auto images = std::make_shared<internal::CocoImages>();
  images->file_name = name;
  std::vector<std::string> paths;
  std::vector<int64_t> ids;
  for (const auto& [id, file_name, height, width] : file.images) {
    paths.push_back(file_name.starts_with('/') ? file_name : root + file_name);
    ids.push_back(id);
    images->stated.push_back({id, height, width});
  }
  std::vector<NamedSource> fields = {{"image"}};
  ABSL_ASSIGN_OR_RETURN(const FileListPtr files,
                        FilesAt(paths, options.photos));
  ABSL_ASSIGN_OR_RETURN(fields[0].source, ImageSource(files, options.photos));

  std::optional<ObjectFields> objects;
  if (!file.objects.empty() || file.captions.empty()) {
    absl::StatusOr<Grouping> grouping = GroupByImage(file.objects, file.images);
    if (!grouping.ok()) return WithContext(grouping.status(), name);
    fields[0].source = internal::WithStatedSizes(fields[0].source, images);
    ABSL_RETURN_IF_ERROR(
        objects.emplace(*std::move(grouping), fields).AddBoxes(file.objects));
  } else if (options.masks || options.keypoints) {
    return InvalidArgument(name,
                           ": it has captions, and no masks or keypoints");
  }
  if (!file.captions.empty()) {
    const absl::StatusOr<Grouping> grouping =
        GroupByImage(file.captions, file.images);
    if (!grouping.ok()) return WithContext(grouping.status(), name);
    ABSL_ASSIGN_OR_RETURN(FieldSourcePtr captions, CaptionsOf(file, *grouping));
    fields.push_back({"captions", std::move(captions)});
  }
  ABSL_ASSIGN_OR_RETURN(Tensor all_ids,
                        Tensor::FromValues<int64_t>({std::ssize(ids)}, ids));
  ABSL_ASSIGN_OR_RETURN(FieldSourcePtr id_source,
                        ArraySource(ArrayRows(std::move(all_ids))));
  fields.push_back({"image_id", std::move(id_source)});
  if (options.masks)
    ABSL_RETURN_IF_ERROR(
        objects->AddMasks(std::move(file.outlines), images, max_pixels));
  if (options.keypoints)
    ABSL_RETURN_IF_ERROR(objects->AddKeypoints(file, name, options.swap_sides));

  return MakeFieldDataset(
      std::move(fields),
      {.kind = "coco",
       .dtype = options.photos.dtype.value_or(DefaultDType()),
       .classes = ClassesOf(file),
       .details = {{"annotations", absl::StrCat(file.objects.size() +
                                                file.captions.size())}}});
}

Reader CocoReader() {
  return MakeReader<CocoOptions, OpenCoco>(
      "coco",
      "A folder of images, with boxes, masks, keypoints or captions in COCO's "
      "JSON.");
}

}  // namespace headrace
