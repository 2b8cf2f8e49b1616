/* A model's image preprocessing, for C99 and any language that can call it.
 *
 * A function that can fail returns null, or an error that the caller frees.
 * Its `out` is then null. No exception leaves a function. Any number of threads
 * may use one transform or result at once. Text is UTF-8, and ends with a zero.
 */

#ifndef HEADRACE_H_
#define HEADRACE_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "0.3.0". */
const char* headrace_version(void);

typedef struct headrace_error headrace_error;

enum {
  HEADRACE_OK = 0,
  HEADRACE_INVALID_ARGUMENT = 1, /* The call, a config or an image's shape. */
  HEADRACE_NOT_FOUND = 2,        /* A file is missing. */
  HEADRACE_BAD_DATA = 3,         /* A file is damaged, or past a limit. */
  HEADRACE_NO_MEMORY = 4,
  HEADRACE_OTHER_ERROR = 5
};

/* Null gives HEADRACE_OK, and "". The message lasts as long as the error. */
int headrace_error_code(const headrace_error* error);
const char* headrace_error_message(const headrace_error* error);

/* Each function that frees does nothing with null. */
void headrace_error_free(headrace_error* error);

/* The most threads that one call uses, for the whole process. The default is
 * HEADRACE_THREADS, OMP_NUM_THREADS or the CPUs. No result depends on it. */
headrace_error* headrace_set_num_threads(int threads);

typedef struct headrace_transform headrace_transform;

/* From transform text, such as "resize(size=256) | to_tensor()". */
headrace_error* headrace_transform_parse(const char* text,
                                         headrace_transform** out);

/* From the configs in a model's folder. `overrides` is null, or a JSON object
 * whose keys replace the config's, such as {"do_normalize": false}.
 * `arithmetic` is null for the library's default, or "torch", "pillow12" or
 * "pillow13". */
headrace_error* headrace_transform_from_pretrained(const char* folder,
                                                   const char* overrides,
                                                   const char* arithmetic,
                                                   headrace_transform** out);

/* Its steps, as text that parses. It lasts as long as the transform. */
const char* headrace_transform_text(const headrace_transform* transform);

void headrace_transform_free(headrace_transform* transform);

/* The bytes of a JPEG, PNG, WebP, TIFF, GIF, BMP or PNM file. */
typedef struct headrace_image {
  const void* bytes;
  size_t size;
} headrace_image;

/* Zero is the default of every member, so start from {0}. */
typedef struct headrace_options {
  /* What pixel_values is cast to, such as "bfloat16". */
  const char* dtype;
  /* The caller's memory for pixel_values, which is aligned for its dtype. */
  void* pixels;
  size_t pixels_size;
  /* How many images, in turn, belong together, as those of a conversation.
   * Null makes them one group, in a family that has groups. */
  const int64_t* groups;
  size_t group_count;
  /* A file that claims more pixels is refused. The default is 178,956,970. */
  int64_t max_pixels;
  /* If set, an image that fails is left out, and does not fail the call. A
   * group that it leaves empty keeps its row. */
  int64_t tolerate_failures;
  uint64_t reserved[4];
} headrace_options;

enum {
  HEADRACE_INT = 0,
  HEADRACE_UINT = 1,
  HEADRACE_FLOAT = 2,
  HEADRACE_BFLOAT = 4,
  HEADRACE_COMPLEX = 5,
  HEADRACE_BOOL = 6
};

/* Contiguous and row-major. It has the layout and the codes of DLPack's
 * DLTensor, so it can be copied into one. */
typedef struct headrace_tensor {
  void* data;          /* Null if it was only measured, or is empty. */
  int32_t device_type; /* 1, the CPU. */
  int32_t device_id;
  int32_t ndim;
  uint8_t dtype_code; /* Such as HEADRACE_FLOAT. */
  uint8_t dtype_bits;
  uint16_t dtype_lanes;
  const int64_t* shape;
  const int64_t* strides; /* In elements. */
  uint64_t byte_offset;   /* 0. */
} headrace_tensor;

size_t headrace_tensor_bytes(const headrace_tensor* tensor);

/* Named tensors, of which the first is pixel_values. What it gives lasts until
 * it is freed, even if the transform is freed first. */
typedef struct headrace_result headrace_result;

/* Every tensor that the model's image processor gives. `options` may be null.
 */
headrace_error* headrace_process(const headrace_transform* transform,
                                 const headrace_image* images, size_t count,
                                 const headrace_options* options,
                                 headrace_result** out);

/* The same from the files' headers alone. Counts, sizes and grids have their
 * data, but pixels and masks do not. A damaged file may still fail later. */
headrace_error* headrace_measure(const headrace_transform* transform,
                                 const headrace_image* images, size_t count,
                                 const headrace_options* options,
                                 headrace_result** out);

/* As headrace_measure, for one upright RGB image of this size. */
headrace_error* headrace_shapes(const headrace_transform* transform,
                                int64_t height, int64_t width,
                                headrace_result** out);

/* It is 0 if every image has failed. */
size_t headrace_result_count(const headrace_result* result);

/* These three give null if there is no such tensor. */
const char* headrace_result_name(const headrace_result* result, size_t index);
const headrace_tensor* headrace_result_tensor(const headrace_result* result,
                                              size_t index);
const headrace_tensor* headrace_result_find(const headrace_result* result,
                                            const char* name);

/* Why this image was left out, or null. The result owns the error. */
const headrace_error* headrace_result_error(const headrace_result* result,
                                            size_t image);

void headrace_result_free(headrace_result* result);

#ifdef __cplusplus
}
#endif

#endif /* HEADRACE_H_ */
