// options: +A0.1 +AM2 +R2 -J
#version 3.7;
global_settings { assumed_gamma 1 max_trace_level 5 }
camera { location <3,6,11> right -x*image_width/image_height direction z*0.5/tan(radians(35/2)) look_at <0,0.6,0> }
background { rgb 0.6 }
light_source { <60,80,30> rgb 0.7 }
light_source { <-40,50,60> rgb 0.4 }
#declare Wood = texture {
    pigment { wood turbulence 0.1 octaves 6 color_map { [0 rgb <0.7,0.45,0.2>] [1 rgb <0.3,0.12,0.04>] } scale 0.25 }
    finish { diffuse 1 ambient 0.15 phong 0.4 phong_size 40 reflection 0.15 }
}
box { <-15,-1,-15>, <15,0,15> texture { Wood } }
#for (I, -1, 1)
    difference { box { <3*I-1.2,0,-2.2>, <3*I+1.2,1.5,0.2> } sphere { <3*I,1.7,-1>, 1.1 } texture { Wood } }
    sphere { <3*I,0.7,2>, 0.7 texture { Wood } }
#end
