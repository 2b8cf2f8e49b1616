#include "headrace/datasets/readers/annotations/coco.h"

#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "headrace/datasets/codecs/archive/stored_file.h"
#include "headrace/datasets/codecs/coco/coco_file.h"
#include "headrace/datasets/codecs/text/encoding.h"
#include "headrace/datasets/readers/annotations/coco_sides.h"
#include "headrace/datasets/readers/annotations/coco_sources.h"
#include "headrace/datasets/readers/photos/folder_walk.h"
#include "headrace/datasets/storage/listed_paths.h"
#include "headrace/datasets/storage/path.h"

namespace headrace {
namespace {

using coco::CocoFile;

// Annotations, grouped by sample and otherwise in the file's order.
struct Grouping {
  std::vector<int64_t> order;
  std::shared_ptr<const std::vector<int64_t>> offsets;
};

// As in pycocotools, an annotation of an image that is not listed belongs to no
// sample: a subset is often made by shortening only the list of images.
template <class Annotations>
absl::StatusOr<Grouping> GroupByImage(const Annotations& annotations,
                                      const internal::CocoImages& images) {
  const std::vector<internal::StatedImage>& stated = images.stated;
  std::vector<int64_t> samples, offsets(stated.size() + 1);
  samples.reserve(annotations.size());
  for (const auto& annotation : annotations) {
    const auto image = std::ranges::lower_bound(stated, annotation.image_id, {},
                                                &internal::StatedImage::id);
    const bool is_listed =
        image != stated.end() && image->id == annotation.image_id;
    samples.push_back(is_listed ? image - stated.begin() : -1);
    if (is_listed) ++offsets[samples.back() + 1];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  if (offsets.back() == 0 && !annotations.empty())
    return DataLoss(
        images.file_name,
        ": no annotation is of a listed image: the first has the image_id ",
        images.IdOf(annotations[0].image_id), ", which no image has");
  std::vector<int64_t> order(offsets.back()), next = offsets;
  for (size_t i = 0; i < samples.size(); ++i) {
    if (samples[i] >= 0) order[next[samples[i]]++] = static_cast<int64_t>(i);
  }
  return Grouping{std::move(order),
                  std::make_shared<std::vector<int64_t>>(std::move(offsets))};
}

// Sorts `images` by id, drops their repeats, and notes their sizes in `noted`.
absl::Status SortImages(std::vector<CocoFile::Image>& images,
                        int64_t max_pixels, internal::CocoImages& noted) {
  if (images.empty()) return DataLoss("it lists no images");
  std::ranges::sort(images, {}, &CocoFile::Image::id);
  images.erase(std::unique(images.begin(), images.end()), images.end());
  const auto twin =
      std::ranges::adjacent_find(images, {}, &CocoFile::Image::id);
  if (twin != images.end())
    return DataLoss("two images have the id ", noted.IdOf(twin->id), ": ",
                    Quoted(twin[0].file_name), " and ",
                    Quoted(twin[1].file_name), "; give each an id of its own");
  for (const CocoFile::Image& image : images) {
    if (image.height < 0 || image.width < 0 ||
        image.height > max_pixels / std::max<int64_t>(image.width, 1)) {
      return DataLoss("image ", noted.IdOf(image.id), " claims ", image.width,
                      " x ", image.height,
                      " pixels, outside max_pixels=", max_pixels);
    }
    noted.stated.push_back({image.id, image.height, image.width});
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> PathsOf(
    const std::vector<CocoFile::Image>& images, const std::string& root) {
  const auto is_there = [&](const std::string& name) {
    return Exists(internal::ListedPaths(root).Find(name).value_or(""));
  };
  // LVIS 0.5 has the file names of COCO 2014, and the URLs of COCO 2017.
  const bool by_url = !images[0].url.empty() &&
                      !is_there(images[0].file_name) && is_there(images[0].url);
  internal::ListedPaths listed(root);
  std::vector<std::string> paths;
  for (const CocoFile::Image& image : images) {
    ABSL_ASSIGN_OR_RETURN(
        paths.emplace_back(),
        listed.Find(by_url && !image.url.empty() ? image.url
                                                 : image.file_name));
  }
  return paths;
}

// Indexed by id. Ids that are too large for that give none.
std::vector<std::string> ClassesOf(const CocoFile& file) {
  constexpr int64_t kLargestId = 1 << 20;
  if (file.categories.empty() || file.categories.begin()->first < 0 ||
      file.categories.rbegin()->first > kLargestId)
    return {};
  std::vector<std::string> classes(file.categories.rbegin()->first + 1);
  for (const auto& [id, category] : file.categories)
    classes[id] = category.name;
  return classes;
}

// The keypoints' field, with the pairs that a flip swaps.
absl::StatusOr<FieldInfo> KeypointsField(const CocoFile& file,
                                         std::optional<bool> swap_sides) {
  FieldInfo field = {.role = Role::kKeypoints};
  if (swap_sides == false) return field;
  bool has_pairs = false;
  size_t most_names = 0;
  for (const auto& [id, category] : file.categories) {
    if (category.keypoints.empty()) continue;
    const FlipPairs& pairs = field.flip_pairs_by_label[id] =
        internal::PairSides(category.keypoints);
    has_pairs |= !pairs.empty();
    // A category that names no keypoints has those of the one with the most.
    if (category.keypoints.size() > most_names) field.flip_pairs = pairs;
    most_names = std::max(most_names, category.keypoints.size());
  }
  if (swap_sides == true && !has_pairs)
    return InvalidArgument("swap_sides: no keypoints are named left and right");
  std::erase_if(field.flip_pairs_by_label, [&](const auto& entry) {
    return entry.second == field.flip_pairs;
  });
  return field;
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
                            std::optional<bool> swap_sides) {
    int64_t points = 0;
    for (const auto& [id, category] : file.categories)
      points = std::max(points, std::ssize(category.keypoints));
    for (const std::vector<float>& given : file.keypoints)
      points = std::max(points, std::ssize(given) / 3);
    constexpr int64_t kMostPoints = int64_t{1} << 28;
    if (points == 0) return DataLoss(name, ": it has no keypoints");
    if (std::ssize(file.objects) > kMostPoints / points)
      return DataLoss(name, ": ", file.objects.size(), " objects of ", points,
                      " keypoints each are over the limit of ", kMostPoints);
    ABSL_ASSIGN_OR_RETURN(const FieldInfo like,
                          KeypointsField(file, swap_sides));
    ABSL_RETURN_IF_ERROR(
        Add<float>("keypoints", like, {points, 2}, [&](int64_t i, float* out) {
          for (size_t at = 0; at < file.keypoints[i].size(); at += 3)
            out = std::copy_n(&file.keypoints[i][at], 2, out);
        }));
    return Add<uint8_t>(
        "visibility", {.role = Role::kPerObject}, {points},
        [&](int64_t i, uint8_t* out) {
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

absl::StatusOr<FieldSourcePtr> IdsOf(const internal::CocoImages& images) {
  std::vector<int64_t> ids;
  std::vector<std::string> texts;
  for (const internal::StatedImage& image : images.stated) {
    ids.push_back(image.id);
    if (!images.text_ids.empty()) texts.push_back(images.text_ids[image.id]);
  }
  if (!texts.empty()) return TextSource(std::move(texts));
  ABSL_ASSIGN_OR_RETURN(Tensor all,
                        Tensor::FromValues<int64_t>({std::ssize(ids)}, ids));
  return ArraySource(ArrayRows(std::move(all)));
}

absl::StatusOr<CocoFile> ReadAnnotations(const StoredFile& stored,
                                         coco::Wanted wanted) {
  ABSL_ASSIGN_OR_RETURN(StreamPtr bytes, stored.Stream());
  ABSL_ASSIGN_OR_RETURN(const TextStream json, OpenText(std::move(bytes)));
  absl::StatusOr<CocoFile> file = coco::ReadCocoFile(*json.utf8, wanted);
  if (!file.ok() || !file->lacks_boxes) return file;
  *file = {};
  wanted.missing_boxes = true;
  return ReadAnnotations(stored, wanted);
}

absl::StatusOr<FieldSourcePtr> PhotosOf(
    const std::vector<std::string>& paths, PhotoOptions options,
    std::shared_ptr<const internal::CocoImages> images, bool has_objects) {
  ABSL_ASSIGN_OR_RETURN(const FileListPtr files, FilesAt(paths, options));
  ABSL_ASSIGN_OR_RETURN(FieldSourcePtr photos, ImageSource(files, options));
  options.image.exif_orientation = options.image.exif_orientation != true;
  // The first source has the whole of both budgets.
  options.cache_bytes = options.entry_point_bytes = 0;
  ABSL_ASSIGN_OR_RETURN(FieldSourcePtr turned, ImageSource(files, options));
  return internal::WithStatedSizes(std::move(photos), std::move(turned),
                                   std::move(images), has_objects);
}

}  // namespace

absl::StatusOr<DatasetPtr> OpenCoco(const std::string& image_folder,
                                    const CocoOptions& options) {
  ABSL_RETURN_IF_ERROR(CheckParams(options));
  if (options.swap_sides == true && !options.keypoints)
    return InvalidArgument("swap_sides needs keypoints=True");
  const std::string root = internal::AsFolder(image_folder);
  ABSL_RETURN_IF_ERROR(internal::RequireFolder(root));
  ABSL_ASSIGN_OR_RETURN(const StoredFile stored,
                        StoredFile::At(ExpandHome(options.annotation_file),
                                       options.photos.remote));
  ABSL_ASSIGN_OR_RETURN(
      CocoFile file,
      ReadAnnotations(stored, {options.masks, options.keypoints}));
  const std::string& name = stored.name();
  const int64_t max_pixels = options.photos.image.max_pixels;
  const auto images = std::make_shared<internal::CocoImages>();
  images->file_name = name;
  images->text_ids = std::move(file.text_ids);
  ABSL_RETURN_IF_ERROR(
      WithContext(SortImages(file.images, max_pixels, *images), name));
  const absl::StatusOr<std::vector<std::string>> paths =
      PathsOf(file.images, root);
  if (!paths.ok()) return WithContext(paths.status(), name);

  const bool has_objects = !file.objects.empty() || file.captions.empty();
  std::vector<NamedSource> fields = {{"image"}};
  ABSL_ASSIGN_OR_RETURN(fields[0].source,
                        PhotosOf(*paths, options.photos, images, has_objects));
  size_t annotations = 0;
  std::optional<ObjectFields> objects;
  if (has_objects) {
    ABSL_ASSIGN_OR_RETURN(Grouping grouping,
                          GroupByImage(file.objects, *images));
    annotations += grouping.order.size();
    ABSL_RETURN_IF_ERROR(
        objects.emplace(std::move(grouping), fields).AddBoxes(file.objects));
  } else if (options.masks || options.keypoints) {
    return InvalidArgument(name,
                           ": it has captions, and no masks or keypoints");
  }
  if (!file.captions.empty()) {
    ABSL_ASSIGN_OR_RETURN(const Grouping grouping,
                          GroupByImage(file.captions, *images));
    annotations += grouping.order.size();
    ABSL_ASSIGN_OR_RETURN(FieldSourcePtr captions, CaptionsOf(file, grouping));
    fields.push_back({"captions", std::move(captions)});
  }
  ABSL_ASSIGN_OR_RETURN(FieldSourcePtr ids, IdsOf(*images));
  fields.push_back({"image_id", std::move(ids)});
  if (options.masks)
    ABSL_RETURN_IF_ERROR(
        objects->AddMasks(std::move(file.outlines), images, max_pixels));
  if (options.keypoints)
    ABSL_RETURN_IF_ERROR(objects->AddKeypoints(file, name, options.swap_sides));

  return MakeFieldDataset(
      std::move(fields),
      {.kind = "coco",
       .dtype = options.photos.dtype,
       .classes = ClassesOf(file),
       .details = {{"annotations", absl::StrCat(annotations)}}});
}

Reader CocoReader() {
  return MakeReader<CocoOptions, OpenCoco>(
      "coco",
      "A folder of images, with boxes, masks, keypoints or captions in COCO's "
      "JSON.");
}

}  // namespace headrace
