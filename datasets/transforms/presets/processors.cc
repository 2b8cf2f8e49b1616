#include "headrace/datasets/transforms/presets/processors.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace headrace::presets {

namespace {

constexpr std::string_view kShared = R"({
  "do_resize": true, "size": {"height": 224, "width": 224}, "resample": 3,
  "default_to_square": true, "do_center_crop": null, "crop_size": null,
  "do_rescale": true, "rescale_factor": 0.00392156862745098,
  "do_normalize": true, "image_mean": [0.5, 0.5, 0.5],
  "image_std": [0.5, 0.5, 0.5], "do_pad": null, "pad_size": null})";

// As of transformers 5.27.
constexpr Processor kProcessors[] = {
    {"ViT",
     "vit clipseg dinat ijepa mgp-str swiftformer swin swinv2 trocr vit_mae "
     "vit_msn",
     "", R"({"resample": 2})"},
    {"DeiT", "deit", "",
     R"({"size": 256, "do_center_crop": true, "crop_size": 224})"},
    {"Beit", "beit data2vec-vision", "", R"({"crop_size": 224})",
     "resize crop values"},
    {"Pvt", "pvt pvt_v2", "",
     R"({"image_mean": "imagenet", "image_std": "imagenet"})"},
    {"Siglip", "siglip colpali gemma3n paligemma", "",
     R"({"default_to_square": false, "do_convert_rgb": true})"},
    {"Bit", "bit dinov2 focalnet hiera pixio", "",
     R"({"size": {"shortest_edge": 224}, "default_to_square": false,
         "do_convert_rgb": true, "do_center_crop": true, "crop_size": 224,
         "image_mean": "clip", "image_std": "clip"})"},
    {"CLIP",
     "clip aimv2 aimv2_vision_model altclip florence2 git groupvit kosmos-2 "
     "metaclip_2 mlcd vipllava xclip",
     "Bit", "", "square_on_request resize crop values pad"},
    {"ChineseCLIP", "chinese_clip", "Bit"},
    {"Chameleon", "chameleon", "Bit",
     R"({"size": {"shortest_edge": 512}, "crop_size": 512, "resample": 1,
         "rescale_factor": 0.0078, "image_mean": [1, 1, 1],
         "image_std": [1, 1, 1]})"},
    {"Blip", "blip blip-2 instructblip", "",
     R"({"size": 384, "do_convert_rgb": true, "image_mean": "clip",
         "image_std": "clip"})"},
    {"OwlViT", "owlvit", "Blip", R"({"size": 768, "crop_size": 768})"},
    {"PPChart2Table", "pp_chart2table", "",
     R"({"size": 1024, "image_mean": "clip", "image_std": "clip"})"},
    {"PI0", "pi0 pi05", "Siglip",
     R"({"size": {"max_height": 224, "max_width": 224}, "do_pad": true,
         "pad_size": 224})"},
    {"Tipsv2", "tipsv2", "ViT",
     R"({"size": 448, "do_convert_rgb": true, "do_normalize": false})"},
    {"Tipsv2Dpt", "tipsv2_dpt", "Tipsv2"},
    {"MobileNetV1", "mobilenet_v1", "ViT",
     R"({"size": {"shortest_edge": 256}, "default_to_square": false,
         "do_center_crop": true, "crop_size": 224})"},
    {"MobileNetV2", "mobilenet_v2", "MobileNetV1", "", "resize crop values"},
    {"MobileViT", "mobilevit mobilevitv2", "",
     R"({"size": {"shortest_edge": 224}, "default_to_square": false,
         "do_center_crop": true, "crop_size": 256,
         "do_flip_channel_order": true})",
     "resize crop rescale bgr_on_request"},
    {"ConvNext", "convnext convnextv2 cvt regnet resnet", "",
     R"({"size": {"shortest_edge": 384}, "default_to_square": false,
         "crop_pct": 0.875})",
     "resize_convnext crop values"},
    {"PoolFormer", "poolformer", "Pvt",
     R"({"size": {"shortest_edge": 224}, "default_to_square": false,
         "do_center_crop": true, "crop_size": 224, "crop_pct": 0.9})",
     "resize_poolformer crop values pad"},
    {"Levit", "levit", "Pvt",
     R"({"size": {"shortest_edge": 224}, "default_to_square": false,
         "do_center_crop": true, "crop_size": 224})",
     "resize_levit crop values pad"},
    {"EfficientNet", "efficientnet align", "",
     R"({"size": 346, "crop_size": 289, "include_top": true})",
     "resize crop values_efficientnet"},
    {"Perceiver", "perceiver", "Pvt",
     R"({"do_center_crop": true, "crop_size": 256})",
     "crop_share resize values"},
    {"PPLCNet", "pp_lcnet", "ViT",
     R"({"size": 256, "do_center_crop": true, "crop_size": 224,
         "resize_short": 256, "size_divisor": 1, "image_mean": [0.406,
         0.456, 0.485], "image_std": [0.225, 0.224, 0.229]})",
     "resize_short crop values bgr"},
    {"Flava", "flava", "",
     R"({"do_center_crop": true, "crop_size": 224, "image_mean": "clip",
         "image_std": "clip", "input_size_patches": null,
         "total_mask_patches": null, "mask_group_*": null,
         "codebook_*": null})",
     "!return_image_mask !return_codebook_pixels resize crop values"},
    {"DINOv3ViT", "dinov3_vit", "Pvt", R"({"resample": 2})",
     "rescale resize crop normalize"},
    {"Segformer", "segformer upernet", "Pvt", R"({"size": 512, "resample": 2})",
     "resize values"},
    {"SegGpt", "seggpt", "Pvt", R"({"size": 448})",
     "unconverted resize values"},
    {"SuperPoint", "superpoint", "ViT",
     R"({"size": [480, 640], "default_to_square": false})",
     "!do_grayscale resize rescale"},
    {"Swin2SR", "swin2sr", "", R"({"do_pad": true, "size_divisor": 8})",
     "rescale pad_mirrored"},
    {"GLPN", "glpn", "ViT", R"({"size_divisor": 32, "do_normalize": false})",
     "resize_down values"},
    {"DPT", "dpt depth_anything", "",
     R"({"size": 384, "ensure_multiple_of": 1, "size_divisor": null})",
     "resize_dpt crop values pad_both_ends"},
    {"CHMv2", "chmv2", "DPT",
     R"({"do_resize": false, "do_pad": true, "ensure_multiple_of": 16,
         "size_divisor": 16, "keep_aspect_ratio": true,
         "image_mean": [0.42, 0.411, 0.296], "image_std": [0.213, 0.156,
         0.143]})"},
    {"PromptDepthAnything", "prompt_depth_anything", "DPT",
     R"({"prompt_scale_to_meter": null})",
     "unconverted resize_dpt values pad_needs_divisor pad_both_ends"},
    {"DepthPro", "depth_pro", "ViT", R"({"size": 1536})",
     "values no_antialias resize"},
    {"TextNet", "textnet", "Pvt",
     R"({"size": {"shortest_edge": 640}, "default_to_square": false,
         "do_convert_rgb": true, "resample": 2, "crop_size": 224,
         "size_divisor": 32})",
     "resize_shortest_up crop values"},
    {"PPDocLayoutV2", "pp_doclayout_v2", "",
     R"({"size": 800, "image_mean": [0, 0, 0], "image_std": [1, 1, 1]})",
     "no_antialias resize crop values pad"},
    {"PPDocLayoutV3", "pp_doclayout_v3", "PPDocLayoutV2"},
    {"LayoutLMv2", "layoutlmv2 layoutxlm", "ViT", R"({"apply_ocr": true})",
     "!apply_ocr resize bgr"},
    {"LayoutLMv3", "layoutlmv3 udop", "LayoutLMv2", "",
     "!apply_ocr resize crop values"},
    {"Detr", "detr omdet-turbo table-transformer", "Pvt",
     R"({"size": {"shortest_edge": 800, "longest_edge": 1333},
         "max_size": 1333, "default_to_square": false, "resample": 2,
         "do_pad": true})",
     "old_detr_keys resize_edges values pad mask"},
    {"ConditionalDetr", "conditional_detr", "Detr"},
    {"DeformableDetr", "deformable_detr lw_detr", "Detr"},
    {"GroundingDino", "grounding-dino mm-grounding-dino", "Detr"},
    {"Yolos", "yolos", "Detr", "",
     "old_detr_keys resize_yolos values pad mask"},
    {"RfDetr", "rf_detr", "Detr", "",
     "old_detr_keys rescale no_antialias resize_edges normalize pad mask"},
    {"RTDetr", "rt_detr deimv2", "Detr",
     R"({"size": [640, 640], "max_size": null, "do_normalize": false,
         "do_pad": false})",
     "resize_edges values pad mask"},
    {"MaskFormer", "maskformer", "Detr",
     R"({"max_size": null, "size_divisor": 32})",
     "resize_edges_up values always_pad mask"},
    {"Mask2Former", "mask2former", "MaskFormer"},
    {"Sam", "sam sam_hq", "Pvt",
     R"({"size": {"longest_edge": 1024}, "do_convert_rgb": true,
         "resample": 2, "do_pad": true, "pad_size": 1024,
         "mask_size": null, "mask_pad_size": null})",
     "!do_center_crop resize_longest values pad",
     "original_sizes:original_size reshaped_input_sizes:size"},
    {"Sam2", "sam2 edgetam sam2_video", "Pvt",
     R"({"size": 1024, "do_convert_rgb": true, "resample": 2,
         "mask_size": null})",
     "!do_center_crop resize values pad", "original_sizes:original_size"},
    {"Sam3", "sam3 sam3_lite_text sam3_tracker sam3_tracker_video sam3_video",
     "Sam2", R"({"size": 1008, "image_mean": [0.5, 0.5, 0.5], "image_std": [0.5,
         0.5, 0.5]})"},
    {"Vilt", "vilt", "",
     R"({"size": {"shortest_edge": 384}, "default_to_square": false,
         "size_divisor": 32, "do_pad": true})",
     "resize_vilt values pad_batch mask"},
    {"BridgeTower", "bridgetower", "Vilt",
     R"({"size": {"shortest_edge": 288}, "do_center_crop": true,
         "crop_size": {"shortest_edge": 288}, "image_mean": "clip",
         "image_std": "clip"})",
     "resize_vilt crop_shortest values pad_batch mask"},
    {"Llava", "llava", "Bit", "", "square resize crop values"},
    {"DeepseekVL", "deepseek_vl", "",
     R"({"size": 384, "do_pad": true, "min_size": 14, "image_mean": "clip",
         "image_std": "clip", "background_color": null})",
     "resize_longest_least square values"},
    {"Janus", "janus", "DeepseekVL"},
    {"Pixtral", "pixtral lighton_ocr mistral3 mistral_large4", "Blip",
     R"({"size": {"longest_edge": 1024}, "patch_size": 16, "do_pad": true})",
     "!do_center_crop resize_within values pad_batch", "image_sizes:size"},
    {"Apertus1p5", "apertus1p5", "",
     R"({"size": {"min_pixels": 16384, "max_pixels": 1960000},
         "do_convert_rgb": true, "spatial_factor": 16, "do_pad": true})",
     "resize_apertus values pad_batch", "image_sizes:size"},
    {"Qwen2VL",
     "qwen2_vl colqwen2 cosmos3_omni dots3_note exaone4_5 "
     "hyperclovax_vision_v2 lfm3_vl llava_onevision1_5 qwen2_5_omni qwen2_5_vl "
     "qwen3_5 qwen3_5_moe qwen3_omni_moe qwen3_vl qwen4 qwen4_exp qwen4_moe",
     "Blip", R"({"size": {"shortest_edge": 3136, "longest_edge": 1003520},
         "default_to_square": false, "patch_size": 14,
         "temporal_patch_size": 2, "merge_size": 2, "min_pixels": null,
         "max_pixels": null})",
     "pixel_limits resize_pixels values patches_in_blocks",
     "image_grid_thw:grid_thw"},
    {"CohereCompass", "cohere_compass", "Qwen2VL"},
    {"MiniMaxM3VL", "minimax_m3_vl", "Qwen2VL",
     R"({"size": {"shortest_edge": 3136, "longest_edge": 451584}})"},
    {"Ernie4_5_VLMoe", "ernie4_5_vl_moe", "Qwen2VL",
     R"({"size": {"shortest_edge": 3136, "longest_edge": 4842768},
         "temporal_patch_size": 1})",
     "resize_pixels values patches_in_blocks"},
    {"Ernie4_5_VL_Moe", "", "Ernie4_5_VLMoe"},
    {"VideoLlama3", "video_llama_3", "Qwen2VL",
     R"({"temporal_patch_size": 1, "merge_size": 1, "image_mean": [0.5,
         0.5, 0.5], "image_std": [0.5, 0.5, 0.5]})",
     "", "image_grid_thw:grid_thw image_merge_sizes:merge"},
    {"HunYuanVL", "hunyuan_vl", "Qwen2VL",
     R"({"size": {"shortest_edge": 262144, "longest_edge": 4194304},
         "patch_size": 16, "temporal_patch_size": 1})",
     "pixel_limits bicubic resize_pixels values patches_in_rows"},
    {"HYV4VL", "hy_v4_vl", "HunYuanVL"},
    {"PaddleOCRVL", "paddleocr_vl", "Qwen2VL",
     R"({"size": {"shortest_edge": 147456, "longest_edge": 2359296},
         "temporal_patch_size": 1})",
     "pixel_limits resize_pixels_paddle values patches_as_images"},
    {"GlmImage", "glm_image", "Qwen2VL", "",
     "pixel_limits resize_pixels_glm_image values patches_in_blocks"},
    {"Glm4v", "glm4v", "Qwen2VL",
     R"({"size": {"shortest_edge": 12544, "longest_edge": 11760000}})",
     "resize_pixels_glm values patches_in_blocks"},
    {"Glm46V", "glm46v", "Glm4v"},
    {"Glmga", "glmga", "Glm4v", R"({"patch_expand_factor": 1})",
     "expand resize_pixels_glm values patches_in_blocks"},
    {"Cosmos3Edge", "cosmos3_edge", "Glm4v",
     R"({"size": {"shortest_edge": 65536, "longest_edge": 16777216},
         "patch_size": 16, "temporal_patch_size": 1, "image_mean": [0.5,
         0.5, 0.5], "image_std": [0.5, 0.5, 0.5]})",
     "resize_pixels_glm values patches_channels_last"},
    {"Ovis2_5", "ovis2_5", "Cosmos3Edge",
     R"({"size": {"shortest_edge": 200704, "longest_edge": 2408448},
         "resample": 2})",
     "resize_pixels_ovis values patches_in_blocks"},
    {"Kimi_K25", "kimi_k25", "",
     R"({"size": {"max_height": 512, "max_width": 512},
         "do_convert_rgb": true, "max_patches": 16384, "patch_size": 14,
         "merge_size": 2})",
     "resize_kimi values patches_kimi", "image_grid_thw:grid_thw"},
    {"Siglip2", "siglip2", "ViT",
     R"({"patch_size": 16, "max_num_patches": 256})",
     "resize_siglip2 values patches_siglip2",
     "pixel_attention_mask:patch_mask spatial_shapes:grid"},
    {"Gemma4", "gemma4 embedding_gemma2", "",
     R"({"do_convert_rgb": true, "do_normalize": false, "image_mean": [0,
         0, 0], "image_std": [1, 1, 1], "patch_size": 16,
         "max_soft_tokens": 280, "pooling_kernel_size": 3})",
     "resize_gemma4 values patches_gemma4",
     "image_position_ids:positions num_soft_tokens_per_image:tokens"},
    {"Gemma3", "gemma3 shieldgemma2 t5gemma2 t5gemma2_encoder", "ViT",
     R"({"do_convert_rgb": true, "pan_and_scan_*": null})",
     "tiles_pan_and_scan resize values", "num_crops:crops"},
    {"LlavaNext", "llava_next granite4_vision llava_next_video", "Bit",
     R"({"do_pad": true, "aspect_ratio_setting": null,
         "image_grid_pinpoints": [[336, 672], [672, 336], [672, 672],
         [1008, 336], [336, 1008]]})",
     "tiles_best_resolution resize crop values", "image_sizes:size"},
    {"LlavaOnevision", "llava_onevision", "Blip",
     R"({"default_to_square": false, "size": [384, 384], "do_pad": true,
         "image_grid_pinpoints": [[384, 384], [384, 768], [384, 1152],
         [384, 1536], [384, 1920], [384, 2304], [768, 384], [768, 768],
         [768, 1152], [768, 1536], [768, 1920], [768, 2304], [1152, 384],
         [1152, 768], [1152, 1152], [1152, 1536], [1152, 1920],
         [1152, 2304], [1536, 384], [1536, 768], [1536, 1152],
         [1536, 1536], [1536, 1920], [1536, 2304], [1920, 384],
         [1920, 768], [1920, 1152], [1920, 1536], [1920, 1920],
         [1920, 2304], [2304, 384], [2304, 768], [2304, 1152],
         [2304, 1536], [2304, 1920], [2304, 2304]]})",
     "tiles_best_resolution resize crop values square_in_group",
     "image_sizes:size batch_num_images:group_size"},
    {"Idefics3", "idefics3", "", R"({"size": {"longest_edge": 1456},
         "max_image_size": {"longest_edge": 364}, "do_convert_rgb": true,
         "resample": 1, "do_image_splitting": true, "do_pad": true})",
     "resize_longest_even tiles_idefics values"},
    {"SmolVLM", "smolvlm", "Idefics3"},
    {"GotOcr2", "got_ocr2 aya_vision internvl qianfan_ocr", "Blip",
     R"({"min_patches": 1, "max_patches": 12})",
     "tiles_closest_ratio resize values", "num_patches:count"},
    {"Cohere2Vision", "cohere2_vision", "GotOcr2",
     R"({"size": 512, "crop_to_patches": true})",
     "tiles_least_scale resize values"},
    {"Mllama", "mllama", "ViT",
     R"({"do_convert_rgb": true, "do_pad": true, "max_image_tiles": 4})",
     "tiles_fit_canvas values",
     "aspect_ratio_ids:grid_id aspect_ratio_mask:tile_mask "
     "num_tiles:tile_list"},
};

const Processor* Named(std::string_view name) {
  const auto* found = std::ranges::find(kProcessors, name, &Processor::name);
  return found == std::end(kProcessors) ? nullptr : found;
}

}  // namespace

Config Processor::Defaults() const {
  Config defaults =
      Config::Parse(
          absl::StrReplaceAll(
              own_defaults.empty() ? "{}" : own_defaults,
              {{R"(mean": "imagenet")", R"(mean": [0.485, 0.456, 0.406])"},
               {R"(std": "imagenet")", R"(std": [0.229, 0.224, 0.225])"},
               {R"(mean": "clip")",
                R"(mean": [0.48145466, 0.4578275, 0.40821073])"},
               {R"(std": "clip")",
                R"(std": [0.26862954, 0.26130258, 0.27577711])"}}))
          .value();
  defaults.AddDefaults(like.empty() ? Config::Parse(kShared).value()
                                    : Named(like)->Defaults());
  return defaults;
}

std::string_view Processor::Stages() const {
  if (!own_stages.empty()) return own_stages;
  return like.empty() ? "resize crop values pad" : Named(like)->Stages();
}

std::string_view Processor::Keys() const {
  return own_keys.empty() && !like.empty() ? Named(like)->Keys() : own_keys;
}

bool Processor::has_pil_backend() const {
  constexpr std::string_view kTested[] = {"ViT",      "DeiT",      "Beit",
                                          "ConvNext", "Bit",       "CLIP",
                                          "Siglip",   "Segformer", "Detr"};
  return std::ranges::count(kTested, name) != 0;
}

absl::Span<const Processor> Processors() { return kProcessors; }

absl::StatusOr<const Processor*> FindProcessor(std::string_view class_name,
                                               const std::string& model_type) {
  std::string_view stem = class_name;
  for (const std::string_view ending :
       {"Fast", "Pil", "ImageProcessor", "FeatureExtractor"})
    stem = absl::StripSuffix(stem, ending);
  if (!class_name.empty()) {
    if (const Processor* found = Named(stem)) return found;
    return InvalidArgument("the class ", Quoted(class_name),
                           " is not one of the known processors, which "
                           "`headrace recipe --list` names");
  }
  for (const Processor& processor : kProcessors) {
    const std::vector<std::string_view> types =
        absl::StrSplit(processor.model_types, ' ', absl::SkipEmpty());
    if (std::ranges::count(types, model_type) != 0) return &processor;
  }
  return InvalidArgument("it has no image_processor_type, and the model_type ",
                         Quoted(model_type),
                         " of config.json has none of the known processors");
}

}  // namespace headrace::presets
