<?xml version='1.0' encoding='UTF-8'?>
<debug source="transpose.tflite" optimised="v3/transpose_vela.tflite">
  <table name="source"><![CDATA["id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"
0,"Conv2DBias",1,1,8,8,16
1,"Transpose",1,1,8,16,8
2,"Conv2DBias",1,1,8,16,16
3,"Transpose",1,1,16,8,16
4,"Conv2DBias",1,1,16,8,16
5,"Dequantize",1,1,16,8,16
]]></table>
  <table name="optimised"><![CDATA["id","source_id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"
0,0,"Conv2DBias",1,1,8,8,16
1,1,"Transpose",1,1,8,16,8
2,2,"Conv2DBias",1,1,8,16,16
3,3,"Transpose",1,1,16,8,16
4,4,"Conv2DBias",1,1,16,8,16
5,5,"Dequantize",1,1,16,8,16
]]></table>
  <table name="queue"><![CDATA["offset","cmdstream_id","optimised_id"
336,0,0
336,1,2
336,2,4
]]></table>
  <table name="cmdstream"><![CDATA["id","file_offset"
0,400
1,784
2,2560
]]></table>
</debug>
