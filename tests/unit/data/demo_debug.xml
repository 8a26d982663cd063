<?xml version='1.0' encoding='UTF-8'?>
<!-- SPDX-License-Identifier: MIT -->
<!-- In the layout of Vela 3, for the stream in version1.data. Names and estimates are made up. -->
<debug>
  <table name="source"><![CDATA["id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"
0,"Conv2DBias",3,3,17,16,32
1,"SeparableBlock",3,3,17,16,64
2,"Reshape",1,1,17,16,64
3,"Add",1,1,17,16,64
4,"Conv2DBias",1,1,17,16,16
]]></table>
  <table name="optimised"><![CDATA["id","source_id","operator","kernel_w","kernel_h","ofm_w","ofm_h","ofm_d"
0,1,"DepthwiseConv2DBias",3,3,17,16,128
1,1,"Conv2DBias",1,1,17,16,64
2,0,"Conv2DBias",3,3,17,16,32
3,3,"Add",1,1,17,16,64
4,-1,"MaxPool",3,3,17,16,64
5,4,"Conv2DBias",1,1,17,16,16
]]></table>
  <table name="queue"><![CDATA["offset","cmdstream_id","optimised_id"
248,0,2
496,0,0
744,0,1
992,0,0
1240,0,1
1460,0,3
1624,0,4
1872,0,5
2036,0,4
]]></table>
</debug>
