// The stages that cut an image into patches or tiles.

#include <algorithm>
#include <utility>

#include "headrace/datasets/transforms/presets/translation.h"

namespace headrace::presets {

namespace {

void EndWithPatches(Translation& t, const char* join, Args args) {
  args.emplace_back("size", t.Count("patch_size"));
  t.last = {"patches", std::move(args)};
  t.join = join;
}

// Patches of all images in one list, each repeated as if it were a video's.
void EndWithFrames(Translation& t, Args args) {
  args.emplace_back("repeat", t.Count("temporal_patch_size"));
  EndWithPatches(t, "concatenate", std::move(args));
}

void PatchesOfGemma4(Translation& t) {
  constexpr int64_t kKnown[] = {70, 140, 280, 560, 1120};
  const int64_t tokens = t.Count("max_soft_tokens"),
                pool = t.Count("pooling_kernel_size");
  if (std::ranges::count(kKnown, tokens) == 0)
    t.Fail("max_soft_tokens: expected 70, 140, 280, 560 or 1120");
  EndWithPatches(t, "stack",
                 {{"channels_last", true},
                  {"length", tokens * pool * pool},
                  {"pool", pool}});
}

void ByPanAndScan(Translation& t) {
  if (!t.IsOn("do_pan_and_scan")) return;
  t.config.Put("do_resize", true);
  t.join = "concatenate";
  t.StartTiles(
      {{"rule", "pan_and_scan"},
       {"size", t.Count("pan_and_scan_min_crop_size")},
       {"max_tiles", t.Count("pan_and_scan_max_num_crops")},
       {"min_ratio", t.Need<double>("pan_and_scan_min_ratio_to_activate")},
       {"thumbnail", "first"}});
}

void ByBestResolution(Translation& t) {
  const Value::List thumbnail = t.SizeOf("size").contains("height")
                                    ? t.Sides("size")
                                    : t.Members("size", {"shortest_edge"});
  const Value resolutions = t.config.Peek("image_grid_pinpoints");
  t.read.emplace_back("image_grid_pinpoints");
  t.join = t.IsOn("do_pad") ? "pad" : "stack";
  t.StartTiles(
      {{"rule", "best_resolution"},
       {"size",
        t.SizeOf("crop_size").empty() ? thumbnail[0] : t.Sides("crop_size")[0]},
       {"resolutions", resolutions},
       {"thumbnail", "first"},
       {"thumbnail_size", thumbnail}});
}

void ByCount(Translation& t, const char* rule) {
  if (!t.IsOn("crop_to_patches")) return;
  t.join = "concatenate";
  t.StartTiles({{"rule", rule},
                {"size", t.Sides("size")},
                {"min_tiles", t.Count("min_patches")},
                {"max_tiles", t.Count("max_patches")},
                {"thumbnail", "last"},
                {"thumbnail_size", t.Sides("size")}});
}

void AsIdefics(Translation& t) {
  const Value side = t.Members("max_image_size", {"longest_edge"})[0];
  if (t.IsOn("do_image_splitting")) {
    t.AddFit("whole_tiles", side);
  } else {
    t.AddResize(Value::List{side, side});
  }
  if (t.IsOn("do_pad"))
    t.keys.emplace_back("pixel_attention_mask", "pixel_mask");
  if (t.IsOn("return_row_col_info")) {
    t.keys.emplace_back("rows", "row_list");
    t.keys.emplace_back("cols", "column_list");
  }
  t.join = "concatenate_groups";
  t.StartTiles(
      {{"size", side}, {"thumbnail", "last"}, {"thumbnail_size", side}});
}

void ByFitCanvas(Translation& t) {
  const Value::List sides = t.Sides("size");
  if (!t.IsOn("do_pad") || !t.IsOn("do_resize") ||
      *sides[0].get<int64_t>() != *sides[1].get<int64_t>())
    t.Fail("do_pad and do_resize must be true, and size a square");
  t.join = "stack_groups";
  t.StartTiles({{"rule", "fit_canvas"},
                {"size", sides},
                {"max_tiles", t.Count("max_image_tiles")}});
}

}  // namespace

Translation::Stages CutStages() {
  using T = Translation;
  return {
      {"patches_in_blocks",
       [](T& t) { EndWithFrames(t, {{"merge", t.Count("merge_size")}}); }},
      {"patches_in_rows", [](T& t) { EndWithFrames(t, {}); }},
      {"patches_as_images",
       [](T& t) { EndWithFrames(t, {{"flatten", false}}); }},
      {"patches_channels_last",
       [](T& t) {
         EndWithFrames(
             t, {{"merge", t.Count("merge_size")}, {"channels_last", true}});
       }},
      {"patches_kimi",
       [](T& t) { EndWithPatches(t, "concatenate", {{"flatten", false}}); }},
      {"patches_siglip2",
       [](T& t) {
         EndWithPatches(
             t, "stack",
             {{"channels_last", true}, {"length", t.Count("max_num_patches")}});
       }},
      {"patches_gemma4", PatchesOfGemma4},
      {"tiles_pan_and_scan", ByPanAndScan},
      {"tiles_best_resolution", ByBestResolution},
      {"tiles_closest_ratio", [](T& t) { ByCount(t, "closest_ratio"); }},
      {"tiles_least_scale", [](T& t) { ByCount(t, "least_scale"); }},
      {"tiles_idefics", AsIdefics},
      {"tiles_fit_canvas", ByFitCanvas},
  };
}

}  // namespace headrace::presets
