/* Writes the bytes of a model's inputs to standard output, one tensor after
 * another, and their names and shapes to standard error.
 *
 *   cc serve.c $(pkg-config --cflags --libs headrace) -o serve
 *   ./serve MODEL_FOLDER photo.jpg > inputs.bin
 */

#include <headrace.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void check(headrace_error* error) {
  if (error == NULL) return;
  fprintf(stderr, "%s\n", headrace_error_message(error));
  headrace_error_free(error);
  exit(1);
}

/* A server would have these bytes from a request. */
static headrace_image read_file(const char* path) {
  FILE* file = fopen(path, "rb");
  const long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  void* bytes = size < 0 ? NULL : malloc((size_t)size + 1);
  if (bytes == NULL) {
    perror(path);
    exit(1);
  }
  rewind(file);
  const headrace_image image = {bytes, fread(bytes, 1, (size_t)size, file)};
  fclose(file);
  return image;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fprintf(stderr, "usage: serve MODEL_FOLDER IMAGE\n");
    return 2;
  }
  headrace_transform* transform;
  check(headrace_transform_from_pretrained(argv[1], NULL, NULL, &transform));

  const headrace_image image = read_file(argv[2]);
  headrace_result* result;
  check(headrace_process(transform, &image, 1, NULL, &result));
  for (size_t i = 0; i < headrace_result_count(result); ++i) {
    const headrace_tensor* tensor = headrace_result_tensor(result, i);
    fprintf(stderr, "%s", headrace_result_name(result, i));
    for (int axis = 0; axis < tensor->ndim; ++axis)
      fprintf(stderr, " %" PRId64, tensor->shape[axis]);
    fprintf(stderr, "\n");
    fwrite(tensor->data, 1, headrace_tensor_bytes(tensor), stdout);
  }
  headrace_result_free(result);
  free((void*)image.bytes);
  headrace_transform_free(transform);
  return 0;
}
