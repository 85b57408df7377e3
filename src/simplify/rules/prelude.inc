# The families and definitions that all rule files share. docs/rules.md describes the notation.

family LOGIC = &, |, ^
family AND OR ZERO ONES = & | 0 -1, | & -1 0
family SHIFT = <<, >>u, >>s
family SHR = >>u, >>s
family EXT = zext, sext
family DIV REM NOWRAP = /u %u nuw, /s %s nsw
family MAX MIN GT GE LT LE TOP BOTTOM = smax smin >s >=s <s <=s SMAX SMIN, smin smax <s <=s >s >=s SMIN SMAX,
                                        umax umin >u >=u <u <=u -1 0, umin umax <u <=u >u >=u 0 -1
# An extension, the order and the overflow that go with it, and the operations that respect that order.
family WIDEN ORDER WRAP GREATEST LEAST RIGHT = zext U nuw umax umin >>u, sext S nsw smax smin >>s
family FMAX FMIN = maxnum minnum, minnum maxnum, maximum minimum, minimum maximum, maximumnum minimumnum,
                   minimumnum maximumnum
family ROUND = floor, ceil, ftrunc, rint, nearbyint, round, roundeven
family REVERSE = bswap, bitreverse

define is_mask(m) = m & (m + 1) == 0
define low_mask(n) = (1 << n) - 1
define log2_of(n) = cttz(n)
define sign_mask(n) = n >>s (W - 1)
define sign_bit(n) = n >>u (W - 1)
define is_equality(p) = p == eq || p == ne
define is_finite(f) = not_nan(f) && not_infinite(f)
