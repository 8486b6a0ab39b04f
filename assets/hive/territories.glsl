// A political map. Each of `pixels` is a square with its four corners, and each corner a number:
// who holds it, plus by how much as the fraction. A border runs where two holders' leads cancel.
uniform sampler2D palette;
uniform vec2 size;
uniform float step_pixels, fill, glow, line;

vec4 shade(vec2 uv) {
    vec2 place = min(uv * size, size - 1e-4), f = fract(place);
    vec4 corners = texelFetch(pixels, ivec2(place), 0), who = floor(corners), leads = corners - who;
    vec4 near = vec4(1.0 - f.x, f.x, 1.0 - f.x, f.x) * vec4(1.0 - f.yy, f.yy), say = leads * near;
    vec4 votes = say + say.yzwx * vec4(equal(who, who.yzwx)) + say.zwxy * vec4(equal(who, who.zwxy))
        + say.wxyz * vec4(equal(who, who.wxyz));
    vec2 most = max(votes.xy, votes.zw), whose = mix(who.xy, who.zw, lessThan(votes.xy, votes.zw));
    float holder = most.x < most.y ? whose.y : whose.x;

    leads = mix(-leads, leads, equal(who, vec4(holder)));
    float lead = max(dot(leads, near), 0.0);
    vec2 slope = mix(leads.yz - leads.xx, leads.ww - leads.zy, f.yx);
    float inland = step_pixels * lead * inversesqrt(dot(slope, slope) + 1e-6);  // in pixels
    float shore = 1.0 / (1.0 + 6.0 * lead), border = clamp(2.7 - inland, 0.0, 1.0);
    vec4 colour = texelFetch(palette, ivec2(holder, 0), 0);
    // Merely dimmed, colours turn to mud. So they deepen inland, and yellows turn amber.
    vec3 deep = colour.rgb * colour.rgb;
    deep -= 0.6 * min(deep.r, min(deep.g, deep.b));
    float warmth = min(deep.r / (deep.g + 0.01), 1.0);
    deep.g *= 1.0 - 0.42 * warmth * warmth;
    deep += vec3(0.0, 0.03, 0.1);
    float ink = mix(fill + glow * shore * shore, line, border) * clamp(inland - 0.1, 0.0, 1.0);
    vec3 dyed = mix(deep, colour.rgb, max(border, 0.6 * shore));
    return holder > 0.0 ? vec4(dyed, colour.a * ink) : colour;
}
