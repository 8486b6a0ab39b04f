// A political map. Three textures hold how well each place agrees with twelve fixed creeds; it
// takes the colour of the best, and a border runs where the best two are level.
uniform sampler2D middle, last;
uniform vec3 colours[12];

float best = 0.0, second = 0.0;
vec3 colour = vec3(0.0);

void weigh(float score, vec3 creed) {
    second = max(second, min(score, best));
    colour = score > best ? creed : colour;
    best = max(best, score);
}

void weigh(vec4 scores, vec3 a, vec3 b, vec3 c, vec3 d) {
    weigh(scores.x, a);
    weigh(scores.y, b);
    weigh(scores.z, c);
    weigh(scores.w, d);
}

vec4 shade(vec2 uv) {
    weigh(texture(pixels, uv), colours[0], colours[1], colours[2], colours[3]);
    weigh(texture(middle, uv), colours[4], colours[5], colours[6], colours[7]);
    weigh(texture(last, uv), colours[8], colours[9], colours[10], colours[11]);
    float lead = best - second;
    float inland = lead / (length(vec2(dFdx(lead), dFdy(lead))) + 1e-6);  // in pixels
    float border = 1.0 - smoothstep(0.6, 2.0, inland);
    float presence = smoothstep(0.02, 0.22, best);
    float fill = 0.17 + 0.12 * best + 0.2 * exp(-14.0 * lead);
    return vec4(mix(colour, vec3(1.0), 0.25 * border), presence * mix(fill, 0.9, border));
}
