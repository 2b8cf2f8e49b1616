#include "headrace/datasets/codecs/coco/coco_file.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <utility>

#include <optional>
#include "headrace/datasets/codecs/coco/json_items.h"

namespace headrace::coco {
namespace {

constexpr std::string_view kImages = "images", kAnnotations = "annotations",
                           kCategories = "categories";

absl::Status Wrong(const JsonMember& member, std::string_view wanted) {
  return member.is_given ? DataLoss(member.key, " is not ", wanted)
                         : DataLoss("it has no ", member.key);
}

absl::StatusOr<int64_t> Integer(const JsonMember& member,
                                std::optional<int64_t> otherwise = {}) {
  if (!member.is_given && otherwise) return *otherwise;
  if (!member.integer) return Wrong(member, "an integer");
  return *member.integer;
}

absl::StatusOr<std::string> Text(JsonMember& member) {
  if (member.is_list || member.texts.size() != 1)
    return Wrong(member, "a string");
  return std::move(member.texts[0]);
}

bool HoldsFloats(const JsonMember& member) {
  return member.texts.empty() &&
         std::ranges::all_of(member.numbers, [](double value) {
           return std::abs(value) <= std::numeric_limits<float>::max();
         });
}

class Reader {
 public:
  explicit Reader(Wanted wanted) : wanted_(wanted) {}

  absl::StatusOr<CocoFile> Read(ByteStream& json) && {
    std::vector<JsonMember*> members = {
        &image_id_, &category_id_, &bbox_,   &area_,  &iscrowd_,  &caption_,
        &id_,       &file_name_,   &height_, &width_, &category_, &name_};
    if (wanted_.outlines)
      members.insert(members.end(), {&polygons_, &counts_, &size_});
    if (wanted_.keypoints)
      members.insert(members.end(), {&keypoints_, &point_names_});
    ABSL_RETURN_IF_ERROR(
        ReadJsonItems(json, members, [this](std::string_view list) {
          return list == kAnnotations ? AddAnnotation()
                 : list == kImages    ? AddImage()
                                      : AddCategory();
        }));
    return std::move(file_);
  }

 private:
  absl::Status AddImage() {
    CocoFile::Image& image = file_.images.emplace_back();
    ABSL_ASSIGN_OR_RETURN(image.id, Integer(id_));
    ABSL_ASSIGN_OR_RETURN(image.file_name, Text(file_name_));
    ABSL_ASSIGN_OR_RETURN(image.height, Integer(height_, 0));
    ABSL_ASSIGN_OR_RETURN(image.width, Integer(width_, 0));
    return absl::OkStatus();
  }

  absl::Status AddCategory() {
    ABSL_ASSIGN_OR_RETURN(const int64_t id, Integer(category_));
    file_.categories[id] = Text(name_).value_or("");
    if (point_names_.texts.size() > file_.keypoint_names.size())
      file_.keypoint_names = std::move(point_names_.texts);
    return absl::OkStatus();
  }

  absl::Status AddAnnotation() {
    ABSL_ASSIGN_OR_RETURN(const int64_t image_id, Integer(image_id_));
    if (caption_.is_given && !bbox_.is_given) {
      ABSL_ASSIGN_OR_RETURN(std::string text, Text(caption_));
      file_.captions.push_back({image_id, std::move(text)});
      return absl::OkStatus();
    }
    CocoFile::Object& object = file_.objects.emplace_back();
    object.image_id = image_id;
    if (bbox_.numbers.size() != 4 || !HoldsFloats(bbox_))
      return Wrong(bbox_, "four finite numbers");
    std::ranges::copy(bbox_.numbers, object.box.begin());
    ABSL_ASSIGN_OR_RETURN(object.category, Integer(category_id_));
    if (area_.is_given && (area_.numbers.size() != 1 || !HoldsFloats(area_)))
      return Wrong(area_, "a finite number");
    object.area = area_.is_given ? static_cast<float>(area_.numbers[0])
                                 : object.box[2] * object.box[3];
    ABSL_ASSIGN_OR_RETURN(const int64_t is_crowd, Integer(iscrowd_, 0));
    object.is_crowd = is_crowd != 0;
    if (wanted_.outlines) {
      ABSL_ASSIGN_OR_RETURN(file_.outlines.emplace_back(), ReadOutline());
    }
    if (wanted_.keypoints) {
      if (keypoints_.numbers.size() % 3 != 0 || !HoldsFloats(keypoints_))
        return Wrong(keypoints_, "a list of x, y and visibility");
      file_.keypoints.emplace_back(keypoints_.numbers.begin(),
                                   keypoints_.numbers.end());
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Outline> ReadOutline() const {
    if (!counts_.is_given) {
      if (!polygons_.is_list || !polygons_.texts.empty())
        return Wrong(polygons_, "polygons or run lengths");
      return Outline::OfPolygons(polygons_.numbers, polygons_.ends);
    }
    const std::vector<double>& size = size_.numbers;
    if (size.size() != 2 || !std::ranges::all_of(size, [](double side) {
          return side == std::trunc(side) && std::abs(side) < 0x1p53;
        }))
      return Wrong(size_, "a height and a width");
    const auto height = static_cast<int64_t>(size[0]),
               width = static_cast<int64_t>(size[1]);
    return counts_.texts.empty()
               ? Outline::OfRuns(counts_.numbers, height, width)
               : Outline::OfLetters(counts_.texts[0], height, width);
  }

  const Wanted wanted_;
  CocoFile file_;

  JsonMember id_{kImages, "id"}, file_name_{kImages, "file_name"},
      height_{kImages, "height"}, width_{kImages, "width"};
  JsonMember image_id_{kAnnotations, "image_id"},
      category_id_{kAnnotations, "category_id"}, bbox_{kAnnotations, "bbox"},
      area_{kAnnotations, "area"}, iscrowd_{kAnnotations, "iscrowd"},
      caption_{kAnnotations, "caption"}, keypoints_{kAnnotations, "keypoints"},
      polygons_{kAnnotations, "segmentation"},
      counts_{kAnnotations, "segmentation.counts"},
      size_{kAnnotations, "segmentation.size"};
  JsonMember category_{kCategories, "id"}, name_{kCategories, "name"},
      point_names_{kCategories, "keypoints"};
};

}  // namespace

absl::StatusOr<CocoFile> ReadCocoFile(ByteStream& json, Wanted wanted) {
  return Reader(wanted).Read(json);
}

}  // namespace headrace::coco
