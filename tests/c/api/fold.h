/* Inputs and expected results for reductions, in teams and in active sets. */

#define FOLD_and(a, b) ((a) & (b))
#define FOLD_or(a, b) ((a) | (b))
#define FOLD_xor(a, b) ((a) ^ (b))
#define FOLD_max(a, b) ((a) > (b) ? (a) : (b))
#define FOLD_min(a, b) ((a) < (b) ? (a) : (b))
#define FOLD_sum(a, b) ((a) + (b))
#define FOLD_prod(a, b) ((a) * (b))

/* Sums and products are exact in every type and any order. Negative inputs tell signed from unsigned. */
#define INPUT_and(T, rank, i) ((T)~(1ULL << ((rank) * 5 + (i)) % 64))
#define INPUT_or(T, rank, i) ((T)(3ULL << ((rank) + (i) * 9) % 63))
#define INPUT_xor(T, rank, i) VALUE(T, rank, i)
#define INPUT_max(T, rank, i) ((T)(((rank) * 5 + (i) * 3) % 11 - 5))
#define INPUT_min(T, rank, i) INPUT_max(T, rank, i)
#define INPUT_sum(T, rank, i) ((T)(INPUT_max(T, rank, i) + IMAGINARY(T, (rank) % 3)))
#define INPUT_prod(T, rank, i) ((T)((rank) > 3 ? (T)-1 : (T)(((rank) + (i)) % 3 + 1) + IMAGINARY(T, 1)))

/* n times i for a complex type, and 0 for the others, which keep only the real part. */
#ifdef __cplusplus
template <class T> static T convert(float _Complex z) { return (T)__real__ z; }
template <> inline float _Complex convert(float _Complex z) { return z; }
template <> inline double _Complex convert(float _Complex z) { return z; }
#define IMAGINARY(T, n) convert<T>(1.0iF * (float)(n))
#else
#define IMAGINARY(T, n) ((T)(1.0iF * (float)(n)))
#endif

/* Checks the first `count` elements of dest against the fold over ranks 0 to `ranks` - 1. */
#define EXPECT_FOLD(T, op, dest, count, ranks)                                                  \
    FOR(i, count) {                                                                             \
        T folded = (ranks) ? INPUT_##op(T, 0, i) : (T)0;                                        \
        for (int r = 1; r < (ranks); r++) folded = (T)FOLD_##op(folded, INPUT_##op(T, r, i));   \
        CHECK((dest)[i] == folded);                                                             \
    }
