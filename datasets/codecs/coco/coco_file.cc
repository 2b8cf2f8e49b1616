#include "headrace/datasets/codecs/coco/coco_file.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/strings/numbers.h"
#include "headrace/datasets/codecs/coco/json_items.h"

namespace headrace::coco {
namespace {

using Box = std::array<float, 4>;

constexpr bool kNumeric = true;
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
  if (!IsUtf8(member.texts[0]))
    return DataLoss(member.key, " ", Quoted(member.texts[0]),
                    " is not UTF-8; save the file as UTF-8");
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
        &image_id_, &category_id_, &bbox_,      &area_,   &iscrowd_,
        &caption_,  &id_,          &file_name_, &height_, &width_,
        &category_, &name_,        &url_};
    if (wanted_.outlines || wanted_.missing_boxes)
      members.insert(members.end(), {&polygons_, &counts_, &size_});
    if (wanted_.keypoints || wanted_.missing_boxes)
      members.insert(members.end(), {&keypoints_, &point_names_});
    ABSL_RETURN_IF_ERROR(
        ReadJsonItems(json, members, [this](std::string_view list) {
          return list == kAnnotations ? AddAnnotation()
                 : list == kImages    ? AddImage()
                                      : AddCategory();
        }));
    if (!text_codes_.empty()) NumberTextIds();
    if (!category_codes_.empty()) NumberTextCategories();
    return std::move(file_);
  }

 private:
  // An id that is text gets a code below all usual ids, until the file is read.
  absl::StatusOr<int64_t> ImageId(JsonMember& member) {
    if (member.texts.empty()) return Integer(member);
    ABSL_ASSIGN_OR_RETURN(const std::string text, Text(member));
    if (int64_t id = 0; absl::SimpleAtoi(text, &id) && absl::StrCat(id) == text)
      return id;
    return text_codes_.emplace(text, INT64_MIN + std::ssize(text_codes_))
        .first->second;
  }

  void NumberTextIds() {
    std::vector<int64_t*> ids;
    for (CocoFile::Image& image : file_.images) ids.push_back(&image.id);
    for (CocoFile::Object& object : file_.objects)
      ids.push_back(&object.image_id);
    for (CocoFile::Caption& caption : file_.captions)
      ids.push_back(&caption.image_id);
    const int64_t end_of_codes = INT64_MIN + std::ssize(text_codes_);
    for (const int64_t* id : ids) {
      if (*id >= end_of_codes) text_codes_.emplace(absl::StrCat(*id), *id);
    }
    std::map<int64_t, int64_t> positions;
    for (const auto& [text, code] : text_codes_) {
      positions[code] = std::ssize(file_.text_ids);
      file_.text_ids.push_back(text);
    }
    for (int64_t* id : ids) *id = positions[*id];
  }

  absl::StatusOr<int64_t> CategoryId(JsonMember& member) {
    if (member.integer || member.texts.empty()) return Integer(member);
    ABSL_ASSIGN_OR_RETURN(const std::string text, Text(member));
    return category_codes_
        .emplace(text, INT64_MIN + std::ssize(category_codes_))
        .first->second;
  }

  // Categories whose ids are text get the numbers after all others, in order of
  // those ids.
  void NumberTextCategories() {
    int64_t next = file_.categories.empty()
                       ? 0
                       : std::clamp<int64_t>(file_.categories.rbegin()->first,
                                             -1, INT32_MAX) +
                             1;
    std::map<int64_t, int64_t> numbers;
    for (const auto& [text, code] : category_codes_) {
      CocoFile::Category& category = file_.categories[numbers[code] = next++];
      if (auto listed = file_.categories.extract(code))
        category = std::move(listed.mapped());
      if (category.name.empty()) category.name = text;
    }
    for (CocoFile::Object& object : file_.objects) {
      if (numbers.contains(object.category))
        object.category = numbers[object.category];
    }
  }

  absl::Status AddImage() {
    CocoFile::Image& image = file_.images.emplace_back();
    ABSL_ASSIGN_OR_RETURN(image.id, ImageId(id_));
    image.url = Text(url_).value_or("");
    ABSL_ASSIGN_OR_RETURN(image.file_name,
                          file_name_.is_given || image.url.empty()
                              ? Text(file_name_)
                              : image.url);
    ABSL_ASSIGN_OR_RETURN(image.height, Integer(height_, 0));
    ABSL_ASSIGN_OR_RETURN(image.width, Integer(width_, 0));
    return absl::OkStatus();
  }

  absl::Status AddCategory() {
    ABSL_ASSIGN_OR_RETURN(const int64_t id, CategoryId(category_));
    CocoFile::Category& category = file_.categories[id];
    category.keypoints = std::move(point_names_.texts);
    if (name_.texts.size() == 1 && !name_.is_list) {
      ABSL_ASSIGN_OR_RETURN(category.name, Text(name_));
    } else if (name_.integer) {
      category.name = absl::StrCat(*name_.integer);
    }
    return absl::OkStatus();
  }

  absl::Status AddAnnotation() {
    ABSL_ASSIGN_OR_RETURN(const int64_t image_id, ImageId(image_id_));
    if (caption_.is_given && !bbox_.is_given) {
      ABSL_ASSIGN_OR_RETURN(std::string text, Text(caption_));
      file_.captions.push_back({image_id, std::move(text)});
      return absl::OkStatus();
    }
    if (keypoints_.numbers.size() % 3 != 0 || !HoldsFloats(keypoints_))
      return Wrong(keypoints_, "a list of x, y and visibility");
    CocoFile::Object object = {.image_id = image_id};
    if (bbox_.numbers.size() == 4 && HoldsFloats(bbox_)) {
      std::ranges::copy(bbox_.numbers, object.box.begin());
    } else if (!bbox_.numbers.empty() || !bbox_.texts.empty() ||
               bbox_.holds_objects) {
      return Wrong(bbox_, "four finite numbers");
    } else if (!wanted_.missing_boxes) {
      file_.lacks_boxes = true;
      return absl::OkStatus();
    } else {
      ABSL_ASSIGN_OR_RETURN(const std::optional<Box> box, FindBox());
      // Some tools mark an image without objects by an empty annotation.
      if (!box && bbox_.is_given) return absl::OkStatus();
      if (!box)
        return DataLoss(
            "it has no bbox, nor a segmentation or keypoints that give one");
      object.box = *box;
    }
    ABSL_ASSIGN_OR_RETURN(object.category, CategoryId(category_id_));
    if (area_.is_given && (area_.numbers.size() != 1 || !HoldsFloats(area_)))
      return Wrong(area_, "a finite number");
    object.area = area_.is_given ? static_cast<float>(area_.numbers[0])
                                 : object.box[2] * object.box[3];
    ABSL_ASSIGN_OR_RETURN(const int64_t is_crowd, Integer(iscrowd_, 0));
    object.is_crowd = is_crowd != 0;
    file_.objects.push_back(object);
    if (wanted_.outlines) {
      ABSL_ASSIGN_OR_RETURN(file_.outlines.emplace_back(), ReadOutline());
    }
    if (wanted_.keypoints)
      file_.keypoints.emplace_back(keypoints_.numbers.begin(),
                                   keypoints_.numbers.end());
    return absl::OkStatus();
  }

  // The box around the object's mask, or else around its labelled keypoints.
  absl::StatusOr<std::optional<Box>> FindBox() const {
    if (polygons_.is_given) {
      ABSL_ASSIGN_OR_RETURN(const Outline outline, ReadOutline());
      if (const std::optional<Box> box = outline.Bounds()) return box;
    }
    std::vector<float> xs, ys;
    for (size_t i = 0; i < keypoints_.numbers.size(); i += 3) {
      if (keypoints_.numbers[i + 2] == 0) continue;
      xs.push_back(static_cast<float>(keypoints_.numbers[i]));
      ys.push_back(static_cast<float>(keypoints_.numbers[i + 1]));
    }
    if (xs.empty()) return std::nullopt;
    const auto x = std::ranges::minmax(xs), y = std::ranges::minmax(ys);
    return Box{x.min, y.min, x.max - x.min, y.max - y.min};
  }

  absl::StatusOr<Outline> ReadOutline() const {
    if (counts_.is_given) return ReadRuns();
    if (!polygons_.is_list || !polygons_.texts.empty() ||
        polygons_.holds_objects)
      return Wrong(polygons_, "polygons or run lengths");
    // One polygon may stand alone, as its numbers or as a pair for each corner.
    const std::vector<size_t>& ends = polygons_.ends;
    const size_t count = polygons_.numbers.size();
    bool is_one = count >= 6 && (ends.empty() || count == 2 * ends.size());
    for (size_t i = 0; is_one && i < ends.size(); ++i)
      is_one = ends[i] == 2 * (i + 1);
    return is_one ? Outline::OfPolygons(polygons_.numbers, {count})
                  : Outline::OfPolygons(polygons_.numbers, ends);
  }

  // A segmentation is one object of runs, or a list of them.
  absl::StatusOr<Outline> ReadRuns() const {
    const std::vector<double>& size = size_.numbers;
    bool is_size = size.size() == 2 * (counts_.ends.size() + 1);
    for (size_t i = 0; i < size.size(); ++i)
      is_size &=
          size[i] == std::trunc(size[i % 2]) && std::abs(size[i]) < 0x1p53;
    if (!is_size) return Wrong(size_, "a height and a width");
    const auto height = static_cast<int64_t>(size[0]),
               width = static_cast<int64_t>(size[1]);
    Outline all;
    for (const std::string& letters : counts_.texts) {
      ABSL_ASSIGN_OR_RETURN(const Outline part,
                            Outline::OfLetters(letters, height, width));
      all.Join(part);
    }
    for (size_t i = 0, first = 0; i <= counts_.ends.size(); ++i) {
      const size_t end =
          i < counts_.ends.size() ? counts_.ends[i] : counts_.numbers.size();
      ABSL_ASSIGN_OR_RETURN(
          const Outline part,
          Outline::OfRuns(
              absl::MakeSpan(counts_.numbers).subspan(first, end - first),
              height, width));
      all.Join(part);
      first = end;
    }
    return all;
  }

  const Wanted wanted_;
  CocoFile file_;
  std::map<std::string, int64_t> text_codes_, category_codes_;

  JsonMember id_{kImages, "id"}, file_name_{kImages, "file_name"},
      url_{kImages, "coco_url"}, height_{kImages, "height", kNumeric},
      width_{kImages, "width", kNumeric};
  JsonMember image_id_{kAnnotations, "image_id"},
      category_id_{kAnnotations, "category_id", kNumeric},
      bbox_{kAnnotations, "bbox", kNumeric},
      area_{kAnnotations, "area", kNumeric},
      iscrowd_{kAnnotations, "iscrowd", kNumeric},
      caption_{kAnnotations, "caption"},
      keypoints_{kAnnotations, "keypoints", kNumeric},
      polygons_{kAnnotations, "segmentation", kNumeric},
      counts_{kAnnotations, "segmentation.counts"},
      size_{kAnnotations, "segmentation.size", kNumeric};
  JsonMember category_{kCategories, "id", kNumeric}, name_{kCategories, "name"},
      point_names_{kCategories, "keypoints"};
};

}  // namespace

absl::StatusOr<CocoFile> ReadCocoFile(ByteStream& json, Wanted wanted) {
  return Reader(wanted).Read(json);
}

}  // namespace headrace::coco
