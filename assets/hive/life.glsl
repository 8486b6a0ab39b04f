// Draws each square as a small shape. `pixels` holds its colour, and `forms` two bytes: what it
// is (the kind, plus 16 times the way an eye looks), and a bit for each neighbour that it joins.
uniform sampler2D forms;

const int FOOD = 1, WALL = 2, MOUTH = 3, PRODUCER = 4, KILLER = 5, ARMOR = 6, EYE = 7, MOD_CELL = 9;

float cover(float distance) { return clamp(0.5 - distance * zoom, 0.0, 1.0); }

// The distance to a rounded square that flows into the neighbours that it joins.
float outline(vec2 p, int joins) {
    int across = p.x > 0.0 ? 2 : 8, down = p.y > 0.0 ? 4 : 1;
    int corner = p.x > 0.0 ? (p.y > 0.0 ? 32 : 16) : (p.y > 0.0 ? 64 : 128);
    vec2 q = abs(p), open = vec2((joins & across) == 0, (joins & down) == 0);
    float side = length(max(q * open - 0.13, 0.0)) - 0.33;
    float neck = abs(q.x - q.y) * 0.707 - 0.42 + 0.27 * (q.x + q.y);
    return (joins & corner) == 0 ? side : min(side, neck);
}

vec3 organelle(vec3 colour, vec2 p, int kind, int facing) {
    vec3 dark = colour * 0.22, light = mix(colour, vec3(1.0), 0.65);
    vec2 q = abs(p);
    if (kind == MOUTH) return mix(colour, dark, cover(length(p) - 0.19));
    if (kind == PRODUCER) return mix(colour, light, cover(length(q - 0.11) - 0.085));
    if (kind == KILLER) return mix(colour, light, 0.9 * cover(0.5 * (sqrt(q.x) + sqrt(q.y) - 0.6)));
    if (kind == ARMOR) return mix(colour, light, 0.6 * cover(abs(max(q.x, q.y) - 0.2) - 0.035));
    if (kind == MOD_CELL) return mix(colour, dark, cover(abs(length(p) - 0.17) - 0.05));
    if (kind != EYE) return mix(colour, dark, 0.6 * cover(q.x + q.y - 0.2));
    vec2 gaze = vec2(float(facing == 1) - float(facing == 3), float(facing == 2) - float(facing == 0));
    vec3 eye = mix(colour, vec3(0.03, 0.04, 0.08), cover(length(p - 0.17 * gaze) - 0.21));
    return mix(eye, vec3(1.0), cover(length(p - 0.17 * gaze + 0.07) - 0.05));
}

vec4 shade(vec2 uv) {
    vec2 place = uv / texel;
    ivec2 square = min(ivec2(place), textureSize(pixels, 0) - 1);
    ivec2 form = ivec2(texelFetch(forms, square, 0).rg * 255.0 + 0.5);
    vec4 colour = texelFetch(pixels, square, 0);
    vec2 p = place - vec2(square) - 0.5;
    int kind = form.x & 15;
    if (kind <= FOOD) return vec4(colour.rgb, colour.a * cover(length(p) - 0.26));
    float edge = outline(p, form.y);
#ifdef CLOSE  // software OpenGL pays for a branch even when it is not taken
    vec3 fine = colour.rgb * (1.0 - 0.3 * smoothstep(-0.16, 0.0, edge));
    if (kind != WALL) fine = organelle(fine, p, kind, form.x >> 4);
    colour.rgb = mix(colour.rgb, fine, smoothstep(5.5, 9.0, zoom));
#endif
    return vec4(colour.rgb, colour.a * cover(edge - 0.3 / zoom));
}
