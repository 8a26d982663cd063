<?xml version='1.0' encoding='UTF-8'?>
<debug source="channels20.tflite" optimised="v3/channels20_vela.tflite">
  <table name="source"><![CDATA["id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"
0,"Conv2DBias",3,3,32,32,20
1,"Conv2DBias",3,3,32,32,20
2,"Conv2DBias",3,3,32,32,16
]]></table>
  <table name="optimised"><![CDATA["id","source_id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"
0,0,"Conv2DBias",3,3,32,32,20
1,1,"Conv2DBias",3,3,32,32,20
2,2,"Conv2DBias",3,3,32,32,16
]]></table>
  <table name="queue"><![CDATA["offset","cmdstream_id","optimised_id"
336,0,0
420,0,0
532,0,1
660,0,2
]]></table>
  <table name="cmdstream"><![CDATA["id","file_offset"
0,5648
]]></table>
</debug>
