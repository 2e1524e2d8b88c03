#include "programs.h"

#pragma scfree arrays(starts[rows + 1], columns[starts[rows]], values[starts[rows]], x[width], \
                      y[rows])
void csr_product(const int* starts, const int* columns, const double* values, const double* x,
                 double* y, int rows, int width) {
  for (int row = 0; row < rows; row++) {
    y[row] = 0;
    for (int at = starts[row]; at < starts[row + 1]; at++) y[row] += values[at] * x[columns[at]];
  }
  (void)width;
}

#pragma scfree arrays(a->starts[a->rows + 1], a->indices[a->entries], a->values[a->entries], \
                      x[a->rows], y[a->columns])
void transposed_product(const Sparse* a, const double* x, double* y) {
  for (int row = 0; row < a->rows; row++) {
    const int* end = a->indices + a->starts[row + 1];
    const double* value = a->values + a->starts[row];
    for (const int* index = a->indices + a->starts[row]; index < end; index++)
      y[*index] += *value++ * x[row];
  }
}

static uint64_t mixed(uint64_t bits) {
  bits ^= bits >> 33;
  bits *= 0xff51afd7ed558ccdULL;
  return bits ^ bits >> 29;
}

/* `masks` gets the bits that any word has, those that all have, and their parity. */
#pragma scfree arrays(words[n], masks[3])
uint64_t digest(const uint32_t* words, int n, uint32_t* masks, bool* has_zero) {
  uint64_t product = 3;
  for (int i = 0; i < n; i++) {
    masks[0] |= words[i];
    masks[1] &= words[i] | 0xff00ff00u;
    masks[2] = words[i] ^ masks[2];
    product *= mixed(words[i]) | 1;
    if (words[i] % 64 == 0) *has_zero = true;
  }
  return product;
}

#pragma scfree arrays(values[2 * n], labels[n], groups[k])
void summarize(const int* values, const signed char* labels, int n, Group* groups, int k) {
  for (int i = 0; i < n; i++) {
    if (labels[i] < 0 || labels[i] >= k) continue;
    Group* group = &groups[labels[i]];
    group->count++;
    if (values[2 * i] < group->lowest) group->lowest = values[2 * i];
    for (int j = 0; j < 2; j++) group->sums[j] += values[2 * i + j] / (labels[i] + 1);
  }
}

enum Class { VOWEL, BLANK, DIGIT, OTHER };
static const char digits[] = {'0', '1', '2', '3', '4', '5', '6', '7', '8', '9'};

static enum Class class_of(char c) {
  switch (c) {
    case 'a':
    case 'e':
    case 'i':
      return VOWEL;
    case '\t':
      c = ' ';
      /* fall through */
    case ' ':
      return c == ' ' ? BLANK : OTHER;
    default:
      break;
  }
  for (unsigned i = 0; i < sizeof digits; i++) {
    if (c == digits[i]) return DIGIT;
  }
  return OTHER;
}

/* Counts the classes, and shifts every second character that is no blank. */
#pragma scfree arrays(text[n], classes[4], shifted[n])
void classify(const char* text, int n, long* classes, unsigned char* shifted) {
  for (int i = 0; i < n; i += 2) {
    const enum Class class = class_of(text[i]);
    classes[class] += 1;
    if (class != BLANK) shifted[i] = (signed char)(text[i] * 3) / 2 + 200;
  }
}
