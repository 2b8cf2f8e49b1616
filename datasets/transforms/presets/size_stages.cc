// The stages that choose the size of a resize. They run only with do_resize.

#include <algorithm>
#include <cmath>

#include "headrace/datasets/transforms/presets/translation.h"

namespace headrace::presets {

namespace {

int64_t Whole(const Value& value) { return *value.get<int64_t>(); }

int64_t Shortest(Translation& t) {
  return Whole(t.Members("size", {"shortest_edge"})[0]);
}

// Rounds down, as Python's int() does.
int64_t Scaled(int64_t side, double multiplier, double divisor = 1) {
  return static_cast<int64_t>(
      std::clamp(static_cast<double>(side) * multiplier / divisor, 0.0, 1e12));
}

Args Rounded(const char* toward, Value multiple) {
  return {{"multiple", std::move(multiple)}, {"round", toward}};
}

// By whichever of the four usual kinds the size is.
void Resize(Translation& t, const char* edges = "edges",
            const Args& rounding = {}) {
  const Translation::Size size = t.SizeOf("size");
  if (size.contains("longest_edge")) {
    t.AddFit(edges, t.Members("size", {"shortest_edge", "longest_edge"}),
             rounding);
  } else if (size.contains("shortest_edge")) {
    t.AddResize(Shortest(t));
  } else if (size.contains("max_height")) {
    t.AddFit("contain_floor", t.Members("size", {"max_height", "max_width"}),
             rounding);
  } else {
    t.AddResize(t.Sides("size"));
  }
}

// The detectors take a bare number with max_size, and no shortest edge alone.
void CompleteEdges(Translation& t) {
  const Value size = t.config.Peek("size");
  const std::optional<int64_t> longest = t.Get<int64_t>("max_size");
  if (size.get<int64_t>() != nullptr && longest)
    t.config.Put("size", Value::Dict{{"shortest_edge", size},
                                     {"longest_edge", *longest}});
  if (t.SizeOf("size").contains("shortest_edge"))
    t.Members("size", {"shortest_edge", "longest_edge"});
}

void ResizeEdgesUp(Translation& t) {
  CompleteEdges(t);
  const int64_t unit =
      t.Get<int64_t>("size_divisor") == 0 ? 1 : t.Count("size_divisor");
  if (!t.SizeOf("size").contains("height"))
    return Resize(t, "edges", Rounded("up", unit));
  Value::List sides = t.Sides("size");
  for (Value& side : sides)
    side = (Scaled(Whole(side), 1) + unit - 1) / unit * unit;
  t.AddResize(sides);
}

void ResizeYolos(Translation& t) {
  CompleteEdges(t);
  Resize(
      t, "edges_yolos",
      t.SizeOf("size").contains("longest_edge") ? Rounded("down", 16) : Args());
}

double CropShare(Translation& t) {
  const auto share = t.Need<double>("crop_pct");
  if (share < 1e-3) t.Fail("crop_pct: expected a positive number");
  return std::max(share, 1e-3);
}

void ResizeConvNext(Translation& t) {
  constexpr int64_t kSquashedFrom = 384;
  const int64_t side = Shortest(t);
  t.Get<double>("crop_pct");
  if (side >= kSquashedFrom) return t.AddResize(Value::List{side, side});
  t.AddResize(Scaled(side, 1, CropShare(t)));
  t.AddCrop(Value::List{side, side});
}

void ResizePoolFormer(Translation& t) {
  if (!t.Get<double>("crop_pct")) return Resize(t);
  const double share = CropShare(t);
  if (t.SizeOf("size").contains("shortest_edge"))
    return t.AddResize(Scaled(Shortest(t), 1, share));
  const Value::List sides = t.Sides("size");
  const int64_t height = Scaled(Whole(sides[0]), 1, share);
  t.AddResize(Whole(sides[0]) == Whole(sides[1])
                  ? Value(height)
                  : Value::List{height, Scaled(Whole(sides[1]), 1, share)});
}

void ResizeLevit(Translation& t) {
  t.AddResize(t.SizeOf("size").contains("shortest_edge")
                  ? Value(Scaled(Shortest(t), 256.0 / 224))
                  : t.Sides("size"));
}

Args RoundedIfDivisor(Translation& t, const char* toward) {
  return t.Get<int64_t>("size_divisor")
             ? Rounded(toward, t.Count("size_divisor"))
             : Args();
}

void ResizeShort(Translation& t) {
  if (!t.Get<int64_t>("resize_short")) return Resize(t);
  t.AddFit("shortest_round", t.Count("resize_short"),
           RoundedIfDivisor(t, "up"));
}

void ResizeVilt(Translation& t) {
  const int64_t side = Shortest(t);
  t.AddFit("edges_half_up", Value::List{side, Scaled(side, 1333.0 / 800)},
           RoundedIfDivisor(t, "down"));
}

void ResizeDpt(Translation& t) {
  t.AddFit(t.IsOn("keep_aspect_ratio") ? "least_change" : "stretch",
           t.Sides("size"), Rounded("nearest", t.Count("ensure_multiple_of")));
}

// The side of a size that has to be a square.
int64_t Square(Translation& t, const std::vector<std::string>& names) {
  const Value::List sides = t.Members("size", names);
  if (Whole(sides[0]) != Whole(sides[1])) t.Fail("size: expected a square");
  return Whole(sides[0]);
}

void ResizeWithin(Translation& t) {
  t.AddFit("within",
           t.SizeOf("size").contains("height")
               ? t.Sides("size")
               : t.Members("size", {"longest_edge"}),
           Rounded("up", t.Sides("patch_size")));
}

void ResizeLongestEven(Translation& t) {
  if (t.SizeOf("size").contains("height")) return t.AddResize(t.Sides("size"));
  t.AddFit("longest_even", t.Members("size", {"longest_edge"}));
}

void ResizePixels(Translation& t, const char* rule, int64_t frames = 1) {
  Args more = {{"multiple",
                t.Count("patch_size") * t.Count("merge_size") * t.expansion}};
  if (frames != 1) more.emplace_back("frames", frames);
  t.AddFit(rule, t.Members("size", {"shortest_edge", "longest_edge"}),
           std::move(more));
}

void ResizeKimi(Translation& t) {
  t.AddFit("shrink_patches",
           Value::List{t.Count("max_patches"),
                       Square(t, {"max_height", "max_width"})},
           {{"multiple", t.Count("patch_size")}});
  t.Add("pad_to_multiple",
        {{"multiple", t.Count("patch_size") * t.Count("merge_size")}});
}

void ResizeGemma4(Translation& t) {
  // This class alone takes 0 for PyTorch's legacy nearest.
  if (t.Get<Interpolation>("resample") == Interpolation::kNearest)
    t.Fail("resample: nearest is not implemented for Gemma4");
  const int64_t unit =
      Scaled(t.Count("patch_size") * t.Count("pooling_kernel_size"), 1);
  t.AddFit("fill_pixels",
           Scaled(t.Count("max_soft_tokens"),
                  std::pow(static_cast<double>(unit), 2)),
           {{"multiple", unit}});
}

}  // namespace

Translation::Stages SizeStages() {
  using T = Translation;
  return {
      {"resize", [](T& t) { Resize(t); }},
      {"resize_edges", [](T& t) { CompleteEdges(t), Resize(t); }},
      {"resize_edges_up", ResizeEdgesUp},
      {"resize_yolos", ResizeYolos},
      {"resize_convnext", ResizeConvNext},
      {"resize_poolformer", ResizePoolFormer},
      {"resize_levit", ResizeLevit},
      {"resize_short", ResizeShort},
      {"resize_vilt", ResizeVilt},
      {"resize_dpt", ResizeDpt},
      {"resize_within", ResizeWithin},
      {"resize_longest_even", ResizeLongestEven},
      {"resize_kimi", ResizeKimi},
      {"resize_gemma4", ResizeGemma4},
      {"resize_down",
       [](T& t) {
         t.AddFit("within", 1 << 24, Rounded("down", t.Count("size_divisor")));
       }},
      {"resize_shortest_up",
       [](T& t) {
         t.AddFit("shortest", Shortest(t),
                  Rounded("up", t.Count("size_divisor")));
       }},
      {"resize_longest",
       [](T& t) {
         t.AddFit("longest_half_up", t.Members("size", {"longest_edge"}));
       }},
      {"resize_longest_least",
       [](T& t) {
         t.AddFit("longest_round", Value::List{Square(t, {"height", "width"}),
                                               t.Count("min_size")});
       }},
      {"resize_apertus",
       [](T& t) {
         t.AddFit("pixels", t.Members("size", {"min_pixels", "max_pixels"}),
                  {{"multiple", t.Count("spatial_factor")}});
       }},
      {"resize_pixels", [](T& t) { ResizePixels(t, "pixels"); }},
      {"resize_pixels_paddle", [](T& t) { ResizePixels(t, "pixels_paddle"); }},
      {"resize_pixels_ovis", [](T& t) { ResizePixels(t, "pixels_ovis"); }},
      {"resize_pixels_glm_image",
       [](T& t) { ResizePixels(t, "pixels_glm_image"); }},
      {"resize_pixels_glm",
       [](T& t) {
         ResizePixels(t, "pixels_glm", t.Count("temporal_patch_size"));
       }},
      {"resize_siglip2",
       [](T& t) {
         t.AddFit("most_patches", t.Count("max_num_patches"),
                  {{"multiple", t.Count("patch_size")}});
       }},
  };
}

}  // namespace headrace::presets
