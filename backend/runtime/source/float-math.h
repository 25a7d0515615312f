/* The functions of <math.h> whose results are exact or correctly rounded, for the format of float-format.h. */

Float MATH(fabs)(Float a) { return FLOAT(MAGNITUDE(BITS(a))); }
Float MATH(copysign)(Float a, Float b) { return FLOAT(MAGNITUDE(BITS(a)) | (BITS(b) & SIGN)); }

Float MATH(fmin)(Float a, Float b) { return IS_NAN(BITS(a)) || OWN(compare)(BITS(a), BITS(b), 0) > 0 ? b : a; }
Float MATH(fmax)(Float a, Float b) { return IS_NAN(BITS(a)) || OWN(compare)(BITS(a), BITS(b), 0) < 0 ? b : a; }

/* Finds the root's bits from the top, taking two bits of the number for each. */
Float MATH(sqrt)(Float number) {
  Bits a = BITS(number);
  if (IS_NAN(a)) return FLOAT(a | QUIET);
  if (MAGNITUDE(a) == 0 || a == INFINITE) return number;
  if (a & SIGN) return FLOAT(INVALID);
  int exponent;
  Bits x = OWN(unpack)(a, &exponent), root = 0, rest = 0;
  if (exponent & 1) x >>= 1, exponent++;
  for (int step = 0; step < FRACTION + 4; step++, x <<= 2) {
    rest = rest << 2 | x >> (WIDTH(Bits) - 2);
    root += root;
    if (rest > root + root) rest -= root + root + 1, root |= 1;
  }
  return FLOAT(OWN(pack)(0, (exponent + WIDTH(Bits)) / 2 - (FRACTION + 4), root | (rest != 0)));
}

#ifdef Wide
Float MATH(fma)(Float first, Float second, Float third) {
  Bits a = BITS(first), b = BITS(second), c = BITS(third), sign = (a ^ b) & SIGN, other_sign = c & SIGN;
  /* In these cases the product is exact. */
  if (MAGNITUDE(a) >= INFINITE || MAGNITUDE(b) >= INFINITE || MAGNITUDE(a) == 0 || MAGNITUDE(b) == 0)
    return FLOAT(OWN(add)(BITS(HELPER(mul, 3)(first, second)), c));
  if (MAGNITUDE(c) >= INFINITE) return FLOAT(OWN(add)(c, 0));
  if (MAGNITUDE(c) == 0) return HELPER(mul, 3)(first, second);
  int exponent, factor, other;
  Wide x = (Wide)OWN(unpack)(a, &exponent) * OWN(unpack)(b, &factor) >> 1;
  Wide y = (Wide)OWN(unpack)(c, &other) << (WIDTH(Bits) - 1);
  exponent += factor + 1;
  other -= WIDTH(Bits) - 1;
  if (exponent < other) x = SHIFT_STICKY(x, other - exponent), exponent = other;
  else y = SHIFT_STICKY(y, exponent - other);
  if (sign != other_sign && x == y) return FLOAT(0);
  Wide sum = sign == other_sign ? x + y : x > y ? x - y : y - x;
  return FLOAT(PACK_ANY(OWN(pack), Bits, x > y ? sign : other_sign, exponent, sum));
}
#endif

__attribute__((noinline)) static Float OWN(to_whole)(Float number, enum rounding rounding) {
  Bits a = BITS(number), sign = a & SIGN;
  int exponent = (int)(MAGNITUDE(a) >> FRACTION) - BIAS;
  if (exponent >= FRACTION) return IS_NAN(a) ? FLOAT(a | QUIET) : number;
  Bits unit = exponent < 0 ? ONE : BIT(FRACTION - exponent);
  Bits half = exponent < 0 ? ONE - BIT(FRACTION) : unit >> 1;
  Bits rest = exponent < 0 ? MAGNITUDE(a) : a & (unit - 1);
  /* The exponent of 1 is odd, as 1 is. */
  int odd = exponent >= 0 && (a & unit) != 0;
  int away = rounding == TIES_AWAY      ? rest >= half
             : rounding == TIES_TO_EVEN ? rest + odd > half
                                        : rest != 0 && rounding == (sign ? DOWN : UP);
  return FLOAT(a - rest + (away ? unit : 0));
}

Float MATH(trunc)(Float a) { return OWN(to_whole)(a, TOWARD_ZERO); }
Float MATH(floor)(Float a) { return OWN(to_whole)(a, DOWN); }
Float MATH(ceil)(Float a) { return OWN(to_whole)(a, UP); }
Float MATH(round)(Float a) { return OWN(to_whole)(a, TIES_AWAY); }
Float MATH(roundeven)(Float a) { return OWN(to_whole)(a, TIES_TO_EVEN); }
Float MATH(rint)(Float a) { return OWN(to_whole)(a, TIES_TO_EVEN); }
Float MATH(nearbyint)(Float a) { return OWN(to_whole)(a, TIES_TO_EVEN); }
long MATH(lround)(Float a) { return (long)OWN(to_whole)(a, TIES_AWAY); }
long MATH(lrint)(Float a) { return (long)OWN(to_whole)(a, TIES_TO_EVEN); }
long long MATH(llround)(Float a) { return (long long)OWN(to_whole)(a, TIES_AWAY); }
long long MATH(llrint)(Float a) { return (long long)OWN(to_whole)(a, TIES_TO_EVEN); }

Float MATH(modf)(Float a, Float *whole) {
  *whole = OWN(to_whole)(a, TOWARD_ZERO);
  return MATH(copysign)(MAGNITUDE(BITS(a)) == INFINITE ? 0 : a - *whole, a);
}

Float MATH(frexp)(Float number, int *exponent) {
  Bits a = BITS(number);
  *exponent = 0;
  if (MAGNITUDE(a) == 0 || MAGNITUDE(a) >= INFINITE) return number;
  Bits x = OWN(unpack)(a, exponent);
  *exponent += WIDTH(Bits);
  return FLOAT(OWN(pack)(a & SIGN, -WIDTH(Bits), x));
}

Float MATH(ldexp)(Float number, int by) {
  Bits a = BITS(number);
  if (MAGNITUDE(a) >= INFINITE) return number;
  int exponent;
  const int limit = 3 * BIAS;
  Bits x = OWN(unpack)(a, &exponent);
  return FLOAT(OWN(pack)(a & SIGN, exponent + (by > limit ? limit : by < -limit ? -limit : by), x));
}

Float MATH(scalbn)(Float a, int by) { return MATH(ldexp)(a, by); }

Float MATH(fmod)(Float first, Float second) {
  Bits a = BITS(first), b = BITS(second);
  if (IS_NAN(a) || IS_NAN(b)) return FLOAT(FIRST_NAN(a, b));
  if (MAGNITUDE(a) == INFINITE || MAGNITUDE(b) == 0) return FLOAT(INVALID);
  if (MAGNITUDE(a) < MAGNITUDE(b)) return first;
  int exponent, last;
  Bits x = OWN(unpack)(a, &exponent) >> 1, y = OWN(unpack)(b, &last) >> 1;
  for (;; x += x, exponent--) {
    if (x >= y) x -= y;
    if (exponent == last) return FLOAT(OWN(pack)(a & SIGN, last + 1, x));
  }
}

Float HELPER(powi, 2)(Float base, int power) {
  Float result = 1;
  for (unsigned left = power < 0 ? -(unsigned)power : (unsigned)power; left != 0; left >>= 1, base *= base)
    if (left & 1) result *= base;
  return power < 0 ? 1 / result : result;
}
