/* Plain loops, over the bytes of a row. */
enum { ROW = 3 * SIZE_width, HEIGHT = SIZE_height };

void peer(const unsigned char src[restrict HEIGHT][ROW], unsigned char dst[restrict HEIGHT][ROW])
{
    for (int y = 1; y < HEIGHT - 1; y++)
        for (int x = 3; x < ROW - 3; x++) {
            short value = 9 * src[y][x] - src[y][x - 3] - src[y][x + 3] -
                          src[y - 1][x - 3] - src[y - 1][x] - src[y - 1][x + 3] -
                          src[y + 1][x - 3] - src[y + 1][x] - src[y + 1][x + 3];
            dst[y][x] = value < 0 ? 0 : value > 255 ? 255 : value;
        }
}
