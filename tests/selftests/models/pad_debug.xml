<?xml version='1.0' encoding='UTF-8'?>
<debug source="pad.tflite" optimised="v3/pad_vela.tflite">
  <table name="source"><![CDATA["id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"
0,"Conv2DBias",1,1,32,32,16
1,"Pad",1,1,32,32,32
2,"Conv2DBias",1,1,32,32,16
]]></table>
  <table name="optimised"><![CDATA["id","source_id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"
0,1,"AvgPool",1,1,32,32,32
1,1,"AvgPool",1,1,32,32,32
2,0,"Conv2DBias",1,1,32,32,16
3,-1,"Add",1,1,32,32,32
4,2,"Conv2DBias",1,1,32,32,16
]]></table>
  <table name="queue"><![CDATA["offset","cmdstream_id","optimised_id"
336,0,2
404,0,0
440,0,1
628,0,3
712,0,4
]]></table>
  <table name="cmdstream"><![CDATA["id","file_offset"
0,17632
]]></table>
</debug>
