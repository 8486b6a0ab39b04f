// The channels are wall, food, light, and the slope of the first two towards the upper left.

vec4 over(vec4 below, vec3 colour, float cover) {
    return mix(below, vec4(colour, 1.0), clamp(cover, 0.0, 1.0));
}

vec4 shade(vec2 uv) {
    vec4 here = texture(pixels, uv);
    vec3 sharp = 1.0 / (fwidth(here.rgb) + 1e-6);
    float slope = 2.55 * here.a - 1.28;
    float into_wall = (here.r - 0.45) * sharp.r, into_food = (here.g - 0.24) * sharp.g;

    // Light lies in steps, like the depths on a chart.
    float steps = 3.0 * here.b + 0.5, past = fract(steps) * sharp.b / 3.0;
    float lit = floor(steps) - clamp(1.0 - past, 0.0, 1.0) * step(1.0, steps);
    float shore = clamp(2.0 - past, 0.0, 1.0) * clamp(past, 0.0, 1.0) * step(1.0, steps);
    vec4 colour = over(vec4(0.0), vec3(0.2, 0.55, 0.95), 0.08 * lit + 0.08 * here.b + 0.25 * shore);

    colour = over(colour, vec3(0.0), clamp(4.0 * here.g - 0.3, 0.0, 0.7) - 0.7 * min(slope, 0.0));
    float crust = clamp((here.g - 0.2) * 2.5, 0.0, 1.0);
    vec3 oat = mix(vec3(0.76, 0.6, 0.38), vec3(0.97, 0.93, 0.82), crust) * (1.0 + 0.3 * slope);
    colour = over(colour, oat, into_food + 0.5);
    float bevel = 1.0 - clamp((here.r - 0.93) * sharp.r + 0.5, 0.0, 1.0);
    vec3 stone = vec3(0.15, 0.18, 0.26) * (1.0 + bevel * (0.15 + 0.9 * slope));
    colour = over(colour, stone + 0.08 * clamp(2.0 - into_wall, 0.0, 1.0), into_wall + 0.5);
    return vec4(colour.rgb / max(colour.a, 1e-4), colour.a);
}
