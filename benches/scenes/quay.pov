// options: +A0.1 +AM2 +R2 -J
#version 3.7;
global_settings { assumed_gamma 1 max_trace_level 5 }
camera { location <7,1.6,9> right -x*image_width/image_height direction z*0.5/tan(radians(45/2)) look_at <0,1.6,-2> }
background { rgb <0.2,0.25,0.4> }
light_source { <60,80,30> rgb 0.7 }
light_source { <-40,50,60> rgb 0.3 }
fog { fog_type 2 distance 3 fog_alt 0.3 fog_offset 0 rgb 0.65 }
plane { y, 0 pigment { rgb <0.1,0.15,0.2> } finish { diffuse 1 ambient 0 reflection 0.2 } }
#for (I, 0, 11)
    difference {
        box { <-1.1,-0.1,2-4*I>, <1.1,5.1,6-4*I> }
        cylinder { <-2,1.5,4-4*I>, <2,1.5,4-4*I>, 1.7 }
        pigment { checker rgb <0.6,0.55,0.45>, rgb <0.5,0.45,0.4> scale 0.5 }
        finish { diffuse 1 ambient 0.2 }
    }
#end
