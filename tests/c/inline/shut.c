/* What a library with another map exports in place of this one. */
static const long zeros[9];
const void *const ferrite_address_map_2 = zeros;
