#include "datasets/readers/arrow/hugging_face.h"

#include "nlohmann/json.hpp"

namespace headrace::arrow {
namespace {

using Json = nlohmann::json;

// The lists around a feature are written in two ways.
const Json* InsideLists(const Json* at) {
  while ((at->is_array() && !at->empty()) ||
         (at->contains("feature") && at->contains("_type")))
    at = at->is_array() ? &at->front() : &(*at)["feature"];
  return at;
}

Feature FeatureOf(const Json& features, const Column& column) {
  const Json* at = &features;
  for (const std::string& member : column.members()) {
    if (at->contains("_type") && member == "bytes") break;
    if (!at->contains(member)) return {};
    at = InsideLists(&(*at)[member]);
  }
  if (!at->is_object()) return {};
  Feature feature;
  if (const Json names = at->value("names", Json()); names.is_array()) {
    for (const Json& name : names)
      feature.classes.push_back(name.is_string() ? name.get<std::string>()
                                                 : "");
  }
  feature.is_decoded_image = at->value("_type", Json()) == "Image" &&
                             at->value("decode", Json()) != false;
  if (const Json mode = at->value("mode", Json()); mode.is_string())
    feature.mode = mode.get<std::string>();
  return feature;
}

}  // namespace

std::vector<Feature> FeaturesOf(const Table& table,
                                const std::vector<Column>& columns) {
  const Json metadata = Json::parse(MetadataOf(table.schema(), "huggingface"),
                                    nullptr, /*allow_exceptions=*/false);
  std::vector<Feature> features(columns.size());
  if (!metadata.contains("info") || !metadata["info"].contains("features"))
    return features;
  for (size_t i = 0; i < columns.size(); ++i)
    features[i] = FeatureOf(metadata["info"]["features"], columns[i]);
  return features;
}

}  // namespace headrace::arrow
