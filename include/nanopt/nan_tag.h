/* The payload of the quiet NaN that `nan(tag)` returns, as in glibc.
 *
 * A tag is empty, decimal, octal after `0`, or hexadecimal after `0x` or `0X`. The header is freestanding,
 * and compiles as C, as C++, and as host or device code of CUDA and HIP. */
#ifndef NANOPT_NAN_TAG_H
#define NANOPT_NAN_TAG_H

#if defined(__CUDACC__) || defined(__CUDA__) || defined(__HIP__)
#define NANOPT_NAN_TAG_FUNCTION static inline __attribute__((host, device, nonnull, unused))
#elif defined(__GNUC__)
#define NANOPT_NAN_TAG_FUNCTION static inline __attribute__((nonnull, unused))
#else
#define NANOPT_NAN_TAG_FUNCTION static inline
#endif

typedef enum NanoptNanTagForm {
  NANOPT_NAN_TAG_VALID,
  NANOPT_NAN_TAG_MALFORMED, /* The number is 0. */
  NANOPT_NAN_TAG_TOO_LARGE  /* For 64 bits. The number is all ones, and glibc sets `errno`. */
} NanoptNanTagForm;

typedef struct NanoptNanTag {
  unsigned long long number;
  NanoptNanTagForm form;
} NanoptNanTag;

/* `tag` ends in NUL, and is not null. */
NANOPT_NAN_TAG_FUNCTION NanoptNanTag nanopt_nan_tag_parse(const char *tag) {
  const NanoptNanTag malformed = {0, NANOPT_NAN_TAG_MALFORMED}, too_large = {~0ULL, NANOPT_NAN_TAG_TOO_LARGE};
  NanoptNanTag parsed = {0, NANOPT_NAN_TAG_VALID};
  unsigned base = tag[0] == '0' ? 8 : 10;
  if (base == 8 && (tag[1] == 'x' || tag[1] == 'X') && tag[2]) {
    base = 16;
    tag += 2;
  }
  for (; *tag; tag++) {
    unsigned digit = (unsigned)(*tag - '0'), letter = (unsigned)((*tag | 0x20) - 'a');
    if (digit > 9) digit = letter < 6 ? letter + 10 : base;
    if (digit >= base) return malformed;
    if (parsed.number > (~0ULL - digit) / base) parsed = too_large;
    else parsed.number = parsed.number * base + digit;
  }
  return parsed;
}

/* The 22 bits below a float's quiet bit. */
NANOPT_NAN_TAG_FUNCTION unsigned long nanopt_nan_payload_float(const char *tag) {
  return (unsigned long)(nanopt_nan_tag_parse(tag).number & ((1ULL << 22) - 1));
}

/* The 51 bits below a double's quiet bit. */
NANOPT_NAN_TAG_FUNCTION unsigned long long nanopt_nan_payload_double(const char *tag) {
  return nanopt_nan_tag_parse(tag).number & ((1ULL << 51) - 1);
}

#undef NANOPT_NAN_TAG_FUNCTION
#endif
