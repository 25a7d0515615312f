/* The conversions of printf. Floats are printed exactly, without float arithmetic; a long double as a double. */
#include <stdarg.h>
#include <string.h>

#include "runtime.h"

/* In the order of "-+ #0". */
enum { LEFT = 1, PLUS = 2, SPACE = 4, ALTERNATE = 8, ZEROS = 16 };

struct field {
  struct sink *to;
  int flags, width;
  /* Negative if there is none. */
  int precision;
  /* In lower case. */
  char conversion;
  char capitals;
  /* A sign, and `0x`. */
  char prefix[4];
};

#define STEP __attribute__((noinline)) static

STEP void put(struct field *field, char c) {
  field->to->put(field->to, field->capitals && c >= 'a' && c <= 'z' ? c - 32 : c);
  field->to->count++;
}

STEP void put_text(struct field *field, const char *text, int length) {
  while (length-- > 0) put(field, *text++);
}

STEP void repeat(struct field *field, char c, int count) {
  while (count-- > 0) put(field, c);
}

/* Writes all that goes before a body of `length` characters. The width that is left goes after it. */
STEP void open_field(struct field *field, int length) {
  int prefix = (int)strlen(field->prefix), padding = field->width - length - prefix;
  field->width = field->flags & LEFT ? padding : 0;
  if (!(field->flags & (LEFT | ZEROS))) repeat(field, ' ', padding);
  put_text(field, field->prefix, prefix);
  if ((field->flags & (LEFT | ZEROS)) == ZEROS) repeat(field, '0', padding);
}

STEP void text_field(struct field *field, const char *text, int length) {
  field->flags &= ~ZEROS;
  open_field(field, length);
  put_text(field, text, length);
}

STEP void set_sign(struct field *field, int negative) {
  field->prefix[0] = negative ? '-' : field->flags & PLUS ? '+' : field->flags & SPACE ? ' ' : 0;
}

/* Writes digits that end at `end`, none for zero, and returns the first. Dividing bytes needs no wide helper. */
STEP char *digits_of(uint64_t value, unsigned base, char *end) {
  unsigned char bytes[8];
  int count = 0;
  for (; value != 0; value >>= 8) bytes[count++] = (unsigned char)value;
  while (count > 0) {
    unsigned rest = 0;
    for (int i = count; i-- > 0; rest %= base) {
      rest = rest << 8 | bytes[i];
      bytes[i] = (unsigned char)(rest / base);
    }
    *--end = "0123456789abcdef"[rest];
    if (bytes[count - 1] == 0) count--;
  }
  return end;
}

STEP void integer_field(struct field *field, uint64_t value) {
  char digits[22], *end = digits + sizeof digits;
  unsigned base = field->conversion == 'o' ? 8 : field->conversion == 'x' ? 16 : 10;
  int length = (int)(end - digits_of(value, base, end));
  int zeros = (field->precision < 0 ? 1 : field->precision) - length;
  if (field->precision >= 0) field->flags &= ~ZEROS;
  if (field->flags & ALTERNATE && base == 16 && length > 0) strcpy(field->prefix, "0x");
  if (zeros <= 0) zeros = field->flags & ALTERNATE && base == 8;
  open_field(field, zeros + length);
  repeat(field, '0', zeros);
  put_text(field, end - length, length);
}

/* The number 0.DDD * 10^point. The longest that a double needs has 767 digits. */
struct decimal {
  int count, point;
  /* The least significant first. */
  unsigned char digits[770];
};

/* `factor` is at most 4096, so that 16 bits will do. */
STEP void multiply_add(struct decimal *number, unsigned factor, unsigned carry) {
  for (int i = 0; i < number->count || carry != 0; i++) {
    if (i < number->count) carry += number->digits[i] * factor;
    else number->count++, number->point++;
    /* Exact for 16 bits, and much faster than a division in software. */
    unsigned tenth = (unsigned)((uint32_t)carry * 52429 >> 19);
    number->digits[i] = (unsigned char)(carry - tenth * 10);
    carry = tenth;
  }
}

/* Counted from the most significant. */
STEP int digit_at(const struct decimal *number, int index) {
  return index < 0 || index >= number->count ? 0 : number->digits[number->count - 1 - index];
}

STEP void to_decimal(struct decimal *number, uint64_t significand, int twos) {
  number->count = number->point = 0;
  if (significand == 0) return (void)(number->point = 1);
  for (; (significand & 1) == 0; significand >>= 1) twos++;
  for (int i = 0; i < 8; i++, significand <<= 8) multiply_add(number, 256, (unsigned)(significand >> 56));
  for (; twos > 0; twos -= twos > 12 ? 12 : twos) multiply_add(number, 1u << (twos > 12 ? 12 : twos), 0);
  number->point += twos;
  for (; twos < 0; twos += twos < -5 ? 5 : 1) multiply_add(number, twos < -5 ? 3125 : 5, 0);
}

/* Keeps so many digits, rounding ties to even. */
STEP void round_to(struct decimal *number, int kept) {
  int dropped = number->count - kept, beyond = digit_at(number, kept - 1) & 1;
  if (dropped <= 0) return;
  for (int i = kept + 1; i < number->count; i++) beyond |= digit_at(number, i);
  int up = digit_at(number, kept) + (beyond != 0) > 5;
  number->count = kept < 0 ? 0 : kept;
  for (int i = 0; i < kept; i++) number->digits[i] = number->digits[i + dropped];
  multiply_add(number, 1, (unsigned)up);
}

/* Writes text such as `e+05` that ends at `end`, and returns its start. */
STEP char *exponent_text(char letter, int exponent, int least, char *end) {
  char *start = digits_of((unsigned)(exponent < 0 ? -exponent : exponent), 10, end);
  while (end - start < least) *--start = '0';
  *--start = exponent < 0 ? '-' : '+';
  *--start = letter;
  return start;
}

STEP void decimal_field(struct field *field, uint64_t significand, int twos) {
  struct decimal number;
  to_decimal(&number, significand, twos);
  int places = field->precision < 0 ? 6 : field->precision, scientific = field->conversion == 'e';
  if (field->conversion == 'g') {
    int figures = places == 0 ? 1 : places;
    round_to(&number, figures);
    scientific = number.point < -3 || number.point > figures;
    int whole = scientific ? 1 : number.point;
    for (places = figures - whole; places > 0 && !(field->flags & ALTERNATE); places--)
      if (digit_at(&number, whole + places - 1) != 0) break;
  } else round_to(&number, places + (scientific ? 1 : number.point));
  char text[8], *end = text + sizeof text, *suffix = scientific ? exponent_text('e', number.point - 1, 2, end) : end;
  int point = scientific ? 1 : number.point, first = point < 1 ? point - 1 : 0;
  int dot = places > 0 || field->flags & ALTERNATE;
  open_field(field, point - first + dot + places + (int)(end - suffix));
  for (int i = first; i < point + places; i++) {
    put(field, (char)('0' + digit_at(&number, i)));
    if (i == point - 1 && dot) put(field, '.');
  }
  put_text(field, suffix, (int)(end - suffix));
}

STEP void hexadecimal_field(struct field *field, uint64_t significand, int twos) {
  char digits[16], text[8], *end = text + sizeof text;
  char *suffix = exponent_text('p', significand == 0 ? 0 : twos + 52, 1, end);
  int places = 13;
  for (int lost = 0; places > 0 && places > field->precision; places--) {
    int last = (int)significand & 15;
    if (field->precision < 0 && last != 0) break;
    significand >>= 4;
    if (places - 1 == field->precision && last + (lost || significand & 1) > 8) significand++;
    lost |= last;
  }
  memset(digits, '0', sizeof digits);
  digits_of(significand, 16, digits + 1 + places);
  int zeros = field->precision > places ? field->precision - places : 0, dot = places > 0 || field->flags & ALTERNATE;
  strcat(field->prefix, "0x");
  open_field(field, 1 + dot + places + zeros + (int)(end - suffix));
  put(field, digits[0]);
  repeat(field, '.', dot);
  put_text(field, digits + 1, places);
  repeat(field, '0', zeros);
  put_text(field, suffix, (int)(end - suffix));
}

STEP void float_field(struct field *field, double value) {
  uint64_t bits = __builtin_bit_cast(uint64_t, value), fraction = bits << 12 >> 12;
  int biased = (int)(bits >> 52) & 0x7ff;
  set_sign(field, (int)(bits >> 63));
  if (biased == 0x7ff) return text_field(field, fraction ? "nan" : "inf", 3);
  if (biased != 0) fraction |= (uint64_t)1 << 52;
  (field->conversion == 'a' ? hexadecimal_field : decimal_field)(field, fraction, (biased ? biased : 1) - 1075);
}

STEP int read_count(const char **format, va_list *arguments) {
  if (**format == '*') return ++*format, va_arg(*arguments, int);
  int count = 0;
  while (**format >= '0' && **format <= '9') count = count * 10 + (*(*format)++ - '0');
  return count;
}

/* The bytes of the argument that a length modifier names, or -1 for `L`. */
STEP int read_size(const char **format) {
  char c = *(*format)++;
  int twice = c != 0 && **format == c;
  if (c == 'h') return *format += twice, twice ? 1 : (int)sizeof(short);
  if (c == 'l') return *format += twice, twice ? 8 : (int)sizeof(long);
  if (c == 'z' || c == 't') return sizeof(size_t);
  return c == 'j' ? 8 : c == 'L' ? -1 : (--*format, (int)sizeof(int));
}

STEP void convert(struct field *field, int size, va_list *arguments) {
  char c = field->conversion;
  if (c == 'c' || c == '%') {
    if (c == 'c') c = (char)va_arg(*arguments, int);
    text_field(field, &c, 1);
  } else if (c == 's') {
    const char *text = va_arg(*arguments, const char *);
    if (text == NULL) text = "(null)";
    text_field(field, text, (int)strnlen(text, field->precision < 0 ? SIZE_MAX : (size_t)field->precision));
  } else if (c == 'p') {
    field->conversion = 'x', field->flags |= ALTERNATE;
    integer_field(field, (uintptr_t)va_arg(*arguments, void *));
  } else if (strchr("aefg", c)) {
    float_field(field, size < 0 ? (double)va_arg(*arguments, long double) : va_arg(*arguments, double));
  } else if (strchr("diuox", c)) {
    int64_t value = size == 8                  ? va_arg(*arguments, long long)
                    : size > (int)sizeof(int) ? va_arg(*arguments, long)
                                               : va_arg(*arguments, int);
    uint64_t mask = size == 1 ? 0xff : size == 2 ? 0xffff : size == 4 ? 0xffffffff : UINT64_MAX;
    int is_signed = c == 'd' || c == 'i', negative = is_signed && (value & (mask ^ mask >> 1)) != 0;
    if (is_signed) set_sign(field, negative);
    integer_field(field, (negative ? -(uint64_t)value : (uint64_t)value) & mask);
  } else field->conversion = 0;
}

/* Returns -1 at a conversion that it does not know. */
int __format(struct sink *to, const char *format, va_list given) {
  static const char flags[] = "-+ #0";
  va_list arguments;
  va_copy(arguments, given);
  while (*format) {
    struct field field = {to, 0, 0, -1};
    if (*format++ != '%') {
      put(&field, format[-1]);
      continue;
    }
    for (const char *flag; *format && (flag = strchr(flags, *format)); format++) field.flags |= 1 << (flag - flags);
    field.width = read_count(&format, &arguments);
    if (field.width < 0) field.flags |= LEFT, field.width = -field.width;
    if (*format == '.') format++, field.precision = read_count(&format, &arguments);
    int size = read_size(&format);
    field.capitals = *format >= 'A' && *format <= 'Z';
    field.conversion = *format++ | 32;
    convert(&field, size, &arguments);
    if (field.conversion == 0) return -1;
    repeat(&field, ' ', field.width);
  }
  va_end(arguments);
  return (int)to->count;
}
